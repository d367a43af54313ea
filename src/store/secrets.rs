//! What the server generates once for a world, and every later start and every node reuses.

use diesel::prelude::*;
use zoneline_model::Refusal;

use super::Store;
use super::schema::secrets;

impl Store {
    /// The stored secret of this name. If there is none, `fresh` becomes it.
    pub(crate) async fn secret(
        &self,
        name: &'static str,
        fresh: String,
    ) -> Result<String, Refusal> {
        self.run(move |session| {
            let stored = secrets::table.find(name).select(secrets::value);
            if let Some(stored) = stored.get_result(session.db).optional()? {
                return Ok(stored);
            }
            let row = (secrets::name.eq(name), secrets::value.eq(&fresh));
            diesel::insert_into(secrets::table).values(row).execute(session.db)?;
            Ok(fresh.clone())
        })
        .await
    }
}
