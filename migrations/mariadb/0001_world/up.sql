-- Times are milliseconds since 1970, UTC.
-- MariaDB commits each definition by itself, so every statement is safe to run again.

CREATE TABLE IF NOT EXISTS accounts (
    account_id BIGINT AUTO_INCREMENT PRIMARY KEY,
    -- The account name in lower case, or "token:" and a JWT's subject.
    login VARCHAR(300) NOT NULL UNIQUE,
    password_hash VARCHAR(255),
    created_at BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS characters (
    character_id BIGINT AUTO_INCREMENT PRIMARY KEY,
    account_id BIGINT NOT NULL,
    name VARCHAR(80) NOT NULL,
    -- The name in lower case.
    name_key VARCHAR(80) NOT NULL UNIQUE,
    zone VARCHAR(64) NOT NULL,
    -- NULL stands for the zone's spawn.
    x DOUBLE PRECISION,
    y DOUBLE PRECISION,
    health BIGINT NOT NULL,
    -- Experience, spells, skills, quests and achievements, as a JSON object. NULL is none.
    progress MEDIUMTEXT,
    -- Rises with each login. Only the newest login may write.
    epoch BIGINT NOT NULL DEFAULT 0,
    -- Of the last write in this epoch. An older write is refused.
    save_sequence BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL DEFAULT 0,
    FOREIGN KEY (account_id) REFERENCES accounts (account_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
CREATE INDEX IF NOT EXISTS characters_by_account ON characters (account_id);

CREATE TABLE IF NOT EXISTS character_inventories (
    character_id BIGINT PRIMARY KEY,
    capacity INTEGER NOT NULL,
    bank_capacity INTEGER NOT NULL DEFAULT 0,
    money BIGINT NOT NULL DEFAULT 0 CHECK (money >= 0),
    revision BIGINT NOT NULL,
    updated_at BIGINT NOT NULL DEFAULT 0,
    FOREIGN KEY (character_id) REFERENCES characters (character_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS item_templates (
    template_id INTEGER PRIMARY KEY,
    name VARCHAR(100) NOT NULL,
    max_stack INTEGER NOT NULL CHECK (max_stack > 0),
    usable INTEGER NOT NULL,
    effect_type INTEGER NOT NULL,
    effect_value INTEGER NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS item_instances (
    item_instance_id BIGINT PRIMARY KEY,
    -- NULL on the ground.
    character_id BIGINT,
    template_id INTEGER NOT NULL,
    -- 1 bag, 2 equipment, 3 bank, 4 ground.
    container_type INTEGER NOT NULL,
    slot_index INTEGER NOT NULL,
    quantity INTEGER NOT NULL CHECK (quantity > 0),
    durability INTEGER NOT NULL DEFAULT 0,
    -- 1 is bound.
    bind_flags INTEGER NOT NULL DEFAULT 0,
    upgrade_level INTEGER NOT NULL DEFAULT 0,
    -- A JSON object, or NULL for none.
    stats TEXT,
    -- A checksum of the columns above, by which the audit finds an edit.
    seal BIGINT NOT NULL DEFAULT 0,
    version BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL DEFAULT 0,
    updated_at BIGINT NOT NULL DEFAULT 0,
    UNIQUE (character_id, container_type, slot_index)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS ground_spots (
    item_instance_id BIGINT PRIMARY KEY,
    zone VARCHAR(64) NOT NULL,
    x DOUBLE PRECISION NOT NULL,
    y DOUBLE PRECISION NOT NULL,
    owner_id BIGINT NOT NULL,
    public_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS inventory_operations (
    operation_id BIGINT AUTO_INCREMENT PRIMARY KEY,
    character_id BIGINT NOT NULL,
    client_request_id VARBINARY(16) NOT NULL,
    -- The request's opcode; 0 for a grant, which is never pruned; 1 for the server's other doings.
    operation_type INTEGER NOT NULL,
    reason_code VARCHAR(32) NOT NULL,
    item_instance_id BIGINT,
    quantity_delta BIGINT NOT NULL DEFAULT 0,
    detail INTEGER NOT NULL DEFAULT 0,
    fingerprint BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL DEFAULT 0,
    -- The id comes first so that ids in time order, such as UUID v7, share a few hot pages.
    UNIQUE (client_request_id, character_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- Holder 0 is the ground. Item 0 of template 0 is money.
CREATE TABLE IF NOT EXISTS ledger (
    entry_id BIGINT AUTO_INCREMENT PRIMARY KEY,
    -- 1 created, 2 destroyed, 3 moved between stacks or holders.
    kind INTEGER NOT NULL,
    character_id BIGINT NOT NULL,
    item_instance_id BIGINT NOT NULL,
    template_id INTEGER NOT NULL,
    delta BIGINT NOT NULL,
    reason VARCHAR(32) NOT NULL,
    client_request_id VARBINARY(16),
    created_at BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

-- The sums of pruned entries. Holder -1 has all that they created, less all that they destroyed.
CREATE TABLE IF NOT EXISTS ledger_balances (
    character_id BIGINT NOT NULL,
    item_instance_id BIGINT NOT NULL,
    template_id INTEGER NOT NULL,
    quantity BIGINT NOT NULL,
    PRIMARY KEY (item_instance_id, character_id, template_id)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;

CREATE TABLE IF NOT EXISTS counters (
    name VARCHAR(32) PRIMARY KEY,
    value BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
INSERT IGNORE INTO counters (name, value) VALUES ('next_item_id', 1), ('pruned_entries', 0);
