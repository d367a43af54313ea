//! What a run left in the database, read with plain SQL.

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Binary, Text};

pub(super) struct Rows {
    pub(super) operations: Vec<OperationRow>,
    /// Wherever they are.
    pub(super) items: Vec<ItemRow>,
    pub(super) inventories: Vec<InventoryRow>,
    /// In letters, offers and vaults.
    pub(super) held_money: i64,
    pub(super) counted_relics: i64,
}

macro_rules! row {
    ($name:ident { $($field:ident: $type:ty as $sql:ty),+ }) => {
        #[derive(QueryableByName)]
        pub(super) struct $name { $(#[diesel(sql_type = $sql)] pub(super) $field: $type),+ }
    };
}

row!(OperationRow {
    character_id: i64 as BigInt,
    client_request_id: Vec<u8> as Binary,
    reason_code: String as Text
});
row!(InventoryRow {
    character_id: i64 as BigInt,
    name: String as Text,
    revision: i64 as BigInt,
    money: i64 as BigInt
});
row!(ItemRow {
    holder: i64 as BigInt,
    slot_index: i64 as BigInt,
    item_instance_id: i64 as BigInt,
    template_id: i64 as BigInt,
    quantity: i64 as BigInt
});
row!(SumRow { total: i64 as BigInt });

impl Rows {
    pub(super) fn read(database: &str) -> Self {
        let db = &mut SqliteConnection::establish(database).unwrap();
        let mut sum = |column: &str, table: &str| {
            let query = format!("SELECT COALESCE(SUM({column}), 0) AS total FROM {table}");
            diesel::sql_query(query).get_result::<SumRow>(db).unwrap().total
        };
        let (held_money, counted_relics) =
            (sum("money", "holders"), sum("CAST(value AS INTEGER)", "records"));
        let items =
            "SELECT *, COALESCE(character_id, 0) AS holder FROM item_instances ORDER BY slot_index";
        let inventories =
            "SELECT * FROM character_inventories JOIN characters USING (character_id)";
        Self {
            operations: diesel::sql_query("SELECT * FROM inventory_operations").load(db).unwrap(),
            items: diesel::sql_query(items).load(db).unwrap(),
            inventories: diesel::sql_query(inventories).load(db).unwrap(),
            held_money,
            counted_relics,
        }
    }
}

impl InventoryRow {
    pub(super) fn character(&self) -> usize {
        self.name["Player".len()..].parse().unwrap()
    }
}
