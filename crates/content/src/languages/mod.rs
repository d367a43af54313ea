//! Translations of a world's names and lines, from gettext's PO files.

mod phrase;
pub(crate) mod po;

use alloc::collections::BTreeMap;

use prost::Message;
use zoneline_model::prelude::*;
use zoneline_proto::SCatalog;

use crate::from_std::PathBuf;
use crate::game_settings::TextSettings;
use crate::problem::Problems;
use crate::reader::Reader;
use crate::toml_file::TomlFile;

pub use phrase::Phrase;

const MAX_TAG_BYTES: usize = 35;

#[derive(Default)]
pub struct Languages {
    /// The world's own comes first, and has no texts.
    all: Vec<Language>,
}

#[derive(Default)]
pub struct Language {
    pub tag: String,
    /// By the text in the world's files.
    pub(crate) texts: BTreeMap<String, po::Translation>,
    /// An `S_Catalog` with only the `names`, which goes behind the world's own.
    pub encoded_names: Vec<u8>,
    pub(crate) path: PathBuf,
}

impl Languages {
    pub(crate) fn load(
        reader: &Reader,
        file: &TomlFile,
        settings: &TextSettings,
        problems: &mut Problems,
    ) -> Self {
        let mut all = vec![Language { tag: settings.language.clone(), ..Language::default() }];
        for written in &settings.translations {
            let tag = written.get_ref();
            let is_tag = (2..=MAX_TAG_BYTES).contains(&tag.len())
                && tag.chars().all(|it| it.is_ascii_alphanumeric() || it == '-' || it == '_');
            let path = reader.locate(&reader.folder.join("languages").join(format!("{tag}.po")));
            if !is_tag {
                problems.add(
                    file.problem(written.span(), "write a language's tag, such as `de` or `pt-BR`"),
                );
            } else if all.iter().any(|other| plain(&other.tag) == plain(tag)) {
                problems.add(file.problem(
                    written.span(),
                    format!("the world has the language `{tag}` already"),
                ));
            } else if let Some(text) = problems.keep(reader.read(&path)) {
                let texts = po::read(&path, &text, problems);
                all.push(Language { tag: tag.clone(), texts, encoded_names: Vec::new(), path });
            }
        }
        Self { all }
    }

    pub(crate) fn encode_names<'a>(&mut self, names: impl Fn() -> BTreeMap<&'a str, &'static str>) {
        for language in &mut self.all[1..] {
            let known = names().into_keys().filter_map(|name| language.texts.get_key_value(name));
            let names = known.map(|(name, own)| (name.clone(), own.text.clone())).collect();
            language.encoded_names = SCatalog { names, ..SCatalog::default() }.encode_to_vec();
        }
    }

    /// The world's own comes first.
    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.all.iter()
    }

    /// The world's own, unless it has this one.
    pub fn get(&self, tag: &str) -> &Language {
        self.all.iter().find(|language| language.tag == tag).unwrap_or(&self.all[0])
    }

    /// For each wish in turn: that very tag, or else any form of its language.
    pub fn best_of(&self, wishes: &[String]) -> &Language {
        let base = |tag: &str| plain(tag).split('-').next().map(String::from);
        let granted = wishes.iter().find_map(|wish| {
            let exact = self.iter().find(|language| plain(&language.tag) == plain(wish));
            exact.or_else(|| self.iter().find(|language| base(&language.tag) == base(wish)))
        });
        granted.unwrap_or(&self.all[0])
    }
}

impl Language {
    /// What has no translation stays as it is.
    pub fn text<'a>(&'a self, source: &'a str) -> &'a str {
        self.texts.get(source).map_or(source, |translation| &translation.text)
    }

    /// `name` and `zone` are translated too.
    pub fn phrase(&self, phrase: Phrase, name: &str, count: u32, zone: &str) -> String {
        let count = &count.to_string();
        let blanks = [("{name}", self.text(name)), ("{count}", count), ("{zone}", self.text(zone))];
        phrase::filled(self.text(phrase.0), blanks)
    }
}

fn plain(tag: &str) -> String {
    tag.chars()
        .take(MAX_TAG_BYTES)
        .map(|it| if it == '_' { '-' } else { it.to_ascii_lowercase() })
        .collect()
}
