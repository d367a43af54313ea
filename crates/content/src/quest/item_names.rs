//! How a quest names an item: by its id, or by its name with underscores for spaces or in quotes.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{Catalog, TemplateId};

use crate::hints::Hints;

pub(super) struct ItemNames {
    /// Each in the order of the ids.
    templates: BTreeMap<String, Vec<TemplateId>>,
    spellings: Vec<String>,
    hints: Hints,
}

impl ItemNames {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let mut templates = BTreeMap::<_, Vec<_>>::new();
        for template in catalog.iter() {
            for name in [template.id.to_string(), plain(&template.name)] {
                let ids = templates.entry(name).or_default();
                ids.extend((ids.last() != Some(&template.id)).then_some(template.id));
            }
        }
        let spellings = catalog.iter().map(|template| template.name.replace(' ', "_")).collect();
        Self { templates, spellings, hints: Hints::default() }
    }

    pub(super) fn find(&self, text: &str) -> Result<TemplateId, String> {
        match self.templates.get(&plain(text)).map_or(&[][..], Vec::as_slice) {
            [only] => Ok(*only),
            [one, other, ..] => {
                Err(format!("`{text}` may be template {one} or {other}; write the number"))
            }
            [] => Err(self.hints.unknown("item", text, self.spellings.iter().map(String::as_str))),
        }
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '\u{a0}'], " ").replace('’', "'")
}
