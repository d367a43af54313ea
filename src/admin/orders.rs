//! Operators' orders that last.

use std::sync::Arc;

use zoneline_model::Refusal;

use crate::process::Services;

pub(crate) async fn read_orders(_services: &Arc<Services>) -> Result<(), Refusal> {
    Ok(())
}

pub(crate) async fn follow_orders(_services: Arc<Services>) {}
