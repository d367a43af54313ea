//! What gives a game its scripts.

use std::sync::Arc;

use zoneline_sim::{Extensions, LayerScripts, NodeScripts, ScriptEngine};

use crate::costs::Costs;
use crate::layer::Layer;
use crate::node::Node;

#[derive(Clone, Default)]
pub struct Luau {
    pub costs: Arc<Costs>,
}

impl Luau {
    /// The stock game, with scripts.
    pub fn alone() -> Extensions {
        Extensions::default().with_engine(Arc::new(Self::default()))
    }

    /// What a layer's state takes before any script has run.
    pub fn bytes_of_a_new_state() -> Option<usize> {
        Some(Layer::new(Arc::default()).ok()?.lua().used_memory())
    }
}

impl ScriptEngine for Luau {
    fn for_layer(&self) -> Arc<dyn LayerScripts> {
        Arc::new(
            Layer::new(self.costs.clone()).expect("only the system's memory limits a new state"),
        )
    }

    fn for_node(&self) -> Box<dyn NodeScripts> {
        Box::new(Node::new(self.costs.clone()))
    }
}
