//! All that a `world.toml` and the files beside it say.

use std::path::Path;
use std::sync::Arc;

use zoneline_content::{Content, Problems, Vocabulary};

use super::files::{Disk, WORLD_FILE};
use super::tables::Settings;
use super::templates::demo_files;

#[derive(Clone)]
pub(crate) struct Config {
    pub(crate) settings: Arc<Settings>,
    pub(crate) content: Arc<Content>,
}

impl Config {
    /// Loads the world whose `world.toml` is at `path`, or else the demo. `adjust` has the last
    /// word on the settings.
    pub(crate) fn load_adjusted(
        path: Option<&Path>,
        vocabulary: &Vocabulary,
        adjust: impl FnOnce(&mut Settings),
    ) -> Result<Self, Problems> {
        let (content, mut settings) = match path {
            Some(path) => Content::load_with(Arc::new(Disk), path, vocabulary),
            None => Content::load_with(Arc::new(demo_files()), WORLD_FILE.as_ref(), vocabulary),
        }?;
        adjust(&mut settings);
        let content = Arc::new(content);
        zoneline_script::check(&content)?;
        Ok(Self { settings: Arc::new(settings), content })
    }

    pub(crate) fn load(path: Option<&Path>, vocabulary: &Vocabulary) -> Result<Self, Problems> {
        Self::load_adjusted(path, vocabulary, |_| {})
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Template;

    #[test]
    fn sources_are_keyed_alike_wherever_the_world_lies() {
        let load = |path| Config::load(path, &Vocabulary::default()).unwrap().content;
        let folder = tempfile::TempDir::new().unwrap();
        Template::Demo.write_to(folder.path()).unwrap();
        let path = folder.path().join(WORLD_FILE);
        let sources = &load(Some(&path)).sources;
        assert_eq!(*sources, load(None).sources);
        for name in ["world.toml", "items.csv", "loot.toml", "quests/iron.xmq", "maps/tiles.tsx"] {
            assert!(sources.contains_key(Path::new(name)), "{name}");
        }
    }
}
