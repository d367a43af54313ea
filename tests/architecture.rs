//! No modules import each other, directly or in a ring. `docs/architecture.md` has the reasons.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, ItemUse, UseTree, Visibility};

/// From the crate's root, which is empty.
type Name = Vec<String>;
type Graph = BTreeMap<Name, BTreeSet<Name>>;

/// The paths that one file names, as they are written.
#[derive(Default)]
struct Mentions {
    /// What each `use` binds.
    bindings: BTreeMap<String, Name>,
    /// A re-export only passes a name on, and is no import unless the file uses it too.
    imports: Vec<Name>,
    children: Vec<String>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let says_test =
        |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "test";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(says_test))
}

impl Mentions {
    fn bind(&mut self, mut path: Name, tree: &UseTree, is_import: bool) {
        let (ident, bound) = match tree {
            UseTree::Path(part) => {
                path.push(part.ident.to_string());
                return self.bind(path, &part.tree, is_import);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.bind(path.clone(), tree, is_import));
            }
            UseTree::Glob(_) => return self.imports.extend(is_import.then_some(path)),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(name) => (&name.ident, Some(name.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.bindings.insert(bound.unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        self.imports.extend(is_import.then_some(path));
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.bind(Name::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.content.is_none() && !is_for_tests(&item.attrs) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let name: Name = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        // One word in small letters is a variable.
        if name.len() > 1 || name[0].starts_with(char::is_uppercase) {
            self.imports.push(name);
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Name, Mentions>);

impl Crate {
    fn read(source: &Path) -> Self {
        let (mut modules, mut unread) = (BTreeMap::new(), vec![Name::new()]);
        while let Some(name) = unread.pop() {
            let stem = source.join(name.join("/"));
            let files = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
            let text = files.iter().find_map(|file| std::fs::read_to_string(file).ok()).unwrap();
            let (items, mut mentions): (Vec<Item>, _) =
                (syn::parse_file(&text).unwrap().items, Mentions::default());
            items.iter().for_each(|item| mentions.visit_item(item));
            unread.extend(
                mentions
                    .children
                    .iter()
                    .map(|child| [&name[..], std::slice::from_ref(child)].concat()),
            );
            modules.insert(name, mentions);
        }
        Self(modules)
    }

    /// The module that defines what `path` names when `module` writes it, if this crate does.
    fn resolve(&self, module: &[String], path: &[String], is_first: bool) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let mentions = &self.0[module];
        match first.as_str() {
            "crate" => self.resolve(&[], rest, false),
            "super" => self.resolve(&module[..module.len() - 1], rest, false),
            "self" => self.resolve(module, rest, false),
            _ if mentions.children.contains(first) => {
                self.resolve(&[module, std::slice::from_ref(first)].concat(), rest, false)
            }
            _ => match mentions.bindings.get(first).filter(|bound| bound[0] != *first) {
                Some(bound) => self.resolve(module, &[bound, rest].concat(), true),
                None => (!is_first).then(|| module.to_vec()),
            },
        }
    }

    /// Between files, and between folders that lie side by side, each taken as a whole.
    fn graphs(&self) -> [Graph; 2] {
        let (mut files, mut siblings) = (Graph::new(), Graph::new());
        for (user, mentions) in &self.0 {
            let used = mentions.imports.iter().filter_map(|path| self.resolve(user, path, true));
            for used in used.filter(|used| used != user) {
                let shared = user.iter().zip(&used).take_while(|(one, other)| one == other).count();
                if let (Some(user), Some(used)) = (user.get(..=shared), used.get(..=shared)) {
                    siblings.entry(user.to_vec()).or_default().insert(used.to_vec());
                }
                files.entry(user.clone()).or_default().insert(used);
            }
        }
        [files, siblings]
    }
}

/// The imports that lie on some ring.
fn rings(graph: &Graph) -> Vec<String> {
    let reaches = |from: &Name, goal: &Name| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(next) = open.pop() {
            open.extend(graph.get(next).into_iter().flatten().filter(|&name| seen.insert(name)));
        }
        seen.contains(goal)
    };
    let imports = graph.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    let on_rings = imports.filter(|(user, used)| reaches(used, user));
    on_rings.map(|(user, used)| format!("{} -> {}", user.join("::"), used.join("::"))).collect()
}

fn rings_in(source: &Path) -> BTreeSet<String> {
    Crate::read(source).graphs().iter().flat_map(rings).collect()
}

#[test]
fn no_modules_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = std::fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let sources =
        crates.filter(|path| path.is_dir()).chain([root.into()]).map(|path| path.join("src"));
    let found: Vec<_> = sources
        .map(|source| (rings_in(&source), source))
        .filter(|(rings, _)| !rings.is_empty())
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_ring_is_found_through_re_exports_and_folders() {
    let source = tempfile::TempDir::new().unwrap();
    std::fs::create_dir(source.path().join("a")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::One;"),
        ("a/mod.rs", "mod one; mod two; pub use one::One;"),
        ("a/one.rs", "pub struct One;"),
        ("a/two.rs", "fn two() { crate::b::call() }"),
        ("b.rs", "use crate::{One, c}; pub fn call() {}"),
        ("c.rs", "#[cfg(test)] use crate::b;"),
    ] {
        std::fs::write(source.path().join(file), text).unwrap();
    }
    assert_eq!(Vec::from_iter(rings_in(source.path())), ["a -> b", "b -> a"]);
}
