//! The tables, as diesel sees them. The migrations describe each column.

diesel::table! {
    accounts (account_id) {
        account_id -> BigInt,
        login -> Text,
        password_hash -> Nullable<Text>,
        created_at -> BigInt,
        banned_until -> BigInt,
        ban_reason -> Text,
        muted_until -> BigInt,
    }
}

diesel::table! {
    characters (character_id) {
        character_id -> BigInt,
        account_id -> BigInt,
        name -> Text,
        name_key -> Text,
        zone -> Text,
        x -> Nullable<Double>,
        y -> Nullable<Double>,
        z -> Nullable<Double>,
        health -> BigInt,
        progress -> Nullable<Text>,
        epoch -> BigInt,
        save_sequence -> BigInt,
        created_at -> BigInt,
        resume_hash -> Nullable<Text>,
        resume_until -> BigInt,
        muted_until -> BigInt,
        node -> Nullable<Text>,
        ticket_hash -> Nullable<Text>,
        ticket_until -> BigInt,
        baggage -> Nullable<Text>,
    }
}

diesel::table! {
    character_inventories (character_id) {
        character_id -> BigInt,
        capacity -> Integer,
        bank_capacity -> Integer,
        money -> BigInt,
        revision -> BigInt,
        updated_at -> BigInt,
    }
}

diesel::table! {
    item_templates (template_id) {
        template_id -> Integer,
        name -> Text,
        max_stack -> Integer,
        usable -> Integer,
        effect_type -> Integer,
        effect_value -> Integer,
    }
}

diesel::table! {
    item_instances (item_instance_id) {
        item_instance_id -> BigInt,
        character_id -> Nullable<BigInt>,
        template_id -> Integer,
        container_type -> Integer,
        slot_index -> Integer,
        quantity -> Integer,
        durability -> Integer,
        bind_flags -> Integer,
        upgrade_level -> Integer,
        stats -> Nullable<Text>,
        seal -> BigInt,
        version -> BigInt,
        created_at -> BigInt,
        updated_at -> BigInt,
        item_text -> Nullable<Text>,
    }
}

diesel::table! {
    ground_spots (item_instance_id) {
        item_instance_id -> BigInt,
        zone -> Text,
        x -> Double,
        y -> Double,
        z -> Double,
        owner_id -> BigInt,
        public_at -> BigInt,
        expires_at -> BigInt,
        account_id -> BigInt,
    }
}

diesel::table! {
    inventory_operations (operation_id) {
        operation_id -> BigInt,
        character_id -> BigInt,
        client_request_id -> Binary,
        operation_type -> Integer,
        reason_code -> Text,
        item_instance_id -> Nullable<BigInt>,
        quantity_delta -> BigInt,
        detail -> Integer,
        fingerprint -> BigInt,
        created_at -> BigInt,
    }
}

diesel::table! {
    ledger (entry_id) {
        entry_id -> BigInt,
        kind -> Integer,
        character_id -> BigInt,
        item_instance_id -> BigInt,
        template_id -> Integer,
        delta -> BigInt,
        reason -> Text,
        client_request_id -> Nullable<Binary>,
        created_at -> BigInt,
        counterpart -> Nullable<BigInt>,
    }
}

diesel::table! {
    ledger_balances (item_instance_id, character_id, template_id) {
        character_id -> BigInt,
        item_instance_id -> BigInt,
        template_id -> Integer,
        quantity -> BigInt,
    }
}

diesel::table! {
    counters (name) {
        name -> Text,
        value -> BigInt,
    }
}

diesel::table! {
    secrets (name) {
        name -> Text,
        value -> Text,
    }
}

diesel::table! {
    admin_actions (action_id) {
        action_id -> BigInt,
        created_at -> BigInt,
        source -> Text,
        action -> Text,
        arguments -> Text,
        succeeded -> Integer,
        message -> Text,
        staff -> Text,
        account_id -> Nullable<BigInt>,
    }
}

diesel::table! {
    daily_flows (day, template_id, reason) {
        day -> Integer,
        template_id -> Integer,
        reason -> Text,
        made -> Double,
        destroyed -> Double,
    }
}

diesel::table! {
    old_requests (operation_id) {
        operation_id -> BigInt,
        tag -> BigInt,
        mark -> BigInt,
        item_instance_id -> Nullable<BigInt>,
        quantity_delta -> Nullable<BigInt>,
        detail -> Nullable<Integer>,
        hour -> Integer,
    }
}

diesel::table! {
    grant_claims (claim, character_id) {
        claim -> Text,
        character_id -> BigInt,
    }
}

diesel::table! {
    staff_tokens (name) {
        name -> Text,
        role -> Text,
        token_hash -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    standing_orders (name) {
        name -> Text,
        terms -> Text,
    }
}

diesel::table! {
    former_names (former_name_id) {
        former_name_id -> BigInt,
        account_id -> BigInt,
        character_id -> BigInt,
        name -> Text,
        ended_at -> BigInt,
    }
}

diesel::table! {
    reports (report_id) {
        report_id -> BigInt,
        created_at -> BigInt,
        reporter_account -> BigInt,
        reporter_id -> BigInt,
        accused_account -> BigInt,
        accused_id -> BigInt,
        zone -> Text,
        complaint -> Text,
        chat -> Text,
        closed_at -> BigInt,
        closed_by -> Nullable<Text>,
        note -> Text,
    }
}

diesel::joinable!(characters -> accounts (account_id));
diesel::allow_tables_to_appear_in_same_query!(accounts, characters);
diesel::joinable!(ground_spots -> item_instances (item_instance_id));
diesel::allow_tables_to_appear_in_same_query!(ground_spots, item_instances);

diesel::table! {
    records (record_key) {
        record_key -> Text,
        value -> Text,
        revision -> BigInt,
        written_at -> BigInt,
    }
}

diesel::table! {
    holders (holder_id) {
        holder_id -> BigInt,
        kind -> Integer,
        money -> BigInt,
        terms -> Text,
        owner_id -> Nullable<BigInt>,
        other_id -> Nullable<BigInt>,
        template_id -> Nullable<Integer>,
        sort_key -> Double,
        due_at -> Nullable<BigInt>,
        name -> Nullable<Text>,
        written_at -> BigInt,
    }
}

diesel::table! {
    ties (character_id, kind, other_id) {
        character_id -> BigInt,
        kind -> Integer,
        other_id -> BigInt,
        is_membership -> Nullable<Integer>,
    }
}

diesel::table! {
    market_prices (template_id, day) {
        template_id -> Integer,
        day -> Integer,
        units -> Double,
        money -> Double,
        lowest -> Double,
        highest -> Double,
    }
}

diesel::table! {
    scores (character_id, board, direction, ends_at) {
        character_id -> BigInt,
        board -> Text,
        direction -> Integer,
        ends_at -> BigInt,
        sort_key -> Double,
        scored_at -> BigInt,
    }
}

diesel::table! {
    backend_events (event_id) {
        event_id -> BigInt,
        character_id -> BigInt,
        kind -> Text,
        data -> Text,
        created_at -> BigInt,
        attempts -> Integer,
        due_at -> BigInt,
    }
}
