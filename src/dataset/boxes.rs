//! Fingertip boxes from Pascal VOC XML files.

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Node, ParsingOptions};

use super::paths::{folders, sole_best, split, stem};

/// Room for thousands of boxes, in a few megabytes.
const MOST_NODES: u32 = 100_000;

/// One XML file's contents.
#[derive(Debug, PartialEq)]
pub struct Boxes {
    /// The width and height of the image that the boxes were drawn on, if the file gives them.
    pub size: Option<[f32; 2]>,
    /// Each object's name and box.
    pub objects: Vec<(String, Bounds)>,
}

/// A box's edges, in pixels from the image's top left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// Left and top.
    pub low: [f32; 2],
    /// Right and bottom.
    pub high: [f32; 2],
}

/// Whether a file is named as XML.
pub fn is_xml(name: &str) -> bool {
    name.to_lowercase().ends_with(".xml")
}

/// Each image's XML file: the one with its stem beside it, or else in the most alike folder that holds no
/// images, as VOC's `Annotations` is to its `JPEGImages`.
pub fn pair<'a>(images: &[String], files: &[&'a str]) -> Vec<Option<&'a str>> {
    let mut by_stem = HashMap::<_, Vec<_>>::new();
    files.iter().for_each(|&file| by_stem.entry(stem(file).to_lowercase()).or_default().push(file));
    let image_folders: HashSet<&str> = images.iter().map(|image| split(image).0).collect();
    let find = |image: &String| {
        let (home, name) = split(image);
        let namesakes = by_stem.get(&name.to_lowercase()).or(by_stem.get(&stem(name).to_lowercase()))?;
        let shared = |file| folders(file).filter(|&part| folders(image).any(|own| own == part)).count();
        // Paths may differ in one folder only, or `boxes/bob/1.xml` would be taken for `photos/ann/1.jpg`.
        let alike = |file| folders(file).count().min(folders(image).count()) <= shared(file) + 1;
        let apart = |&file: &&'a str| !image_folders.contains(split(file).0) && alike(file);
        let beside = namesakes.iter().copied().find(|file| split(file).0 == home);
        beside.or_else(|| sole_best(namesakes.iter().copied().filter(apart), shared))
    };
    images.iter().map(find).collect()
}

/// Reads a file. Numbers may be fractional, and a box's corners may come in either order.
pub fn parse(text: &str) -> Result<Boxes, String> {
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|cause| format!("not plain XML in UTF-8: {cause}"))?;
    let root = document.root_element();
    if !is_named(root, "annotation") {
        return Err("not Pascal VOC, whose root element is <annotation>".into());
    }
    let size = child(root, "size").and_then(|size| numbers(size, ["width", "height"]).ok());
    let object = |object: Node| {
        let edges = child(object, "bndbox").ok_or("an <object> has no <bndbox>")?;
        let [left, top, right, bottom] = numbers(edges, ["xmin", "ymin", "xmax", "ymax"])?;
        let bounds = Bounds::between([left, top], [right, bottom]);
        Ok((child(object, "name").map(text_of).unwrap_or_default(), bounds))
    };
    let objects = root.children().filter(|&node| is_named(node, "object")).map(object);
    // Some tools write a size of 0 by 0.
    let size = size.filter(|size| size.iter().all(|&length| length > 0.0));
    Ok(Boxes { size, objects: objects.collect::<Result<_, String>>()? })
}

impl Bounds {
    /// The box with those opposite corners.
    pub fn between([x1, y1]: [f32; 2], [x2, y2]: [f32; 2]) -> Bounds {
        Bounds { low: [x1.min(x2), y1.min(y2)], high: [x1.max(x2), y1.max(y2)] }
    }
}

fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

fn child<'a, 'text>(parent: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    parent.children().find(|&node| is_named(node, name))
}

fn text_of(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>().trim().into()
}

fn numbers<const COUNT: usize>(parent: Node, names: [&str; COUNT]) -> Result<[f32; COUNT], String> {
    let mut numbers = [0.0; COUNT];
    for (number, name) in numbers.iter_mut().zip(names) {
        let text = child(parent, name).map(text_of).unwrap_or_default();
        let parsed = text.parse().ok().filter(|number: &f32| number.is_finite());
        *number = parsed.ok_or(format!("<{name}> is {text:?}, and has to be a number"))?;
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_gets_its_own_file_and_never_anothers() {
        let images =
            ["a/1.JPG", "b/1.jpg", "b/2.jpg", "photos/ann/3.jpg", "photos/bob/3.jpg", "JPEGImages/4.jpg"];
        let files = ["a/1.xml", "b/2.jpg.XML", "boxes/bob/3.xml", "Annotations/4.xml"];
        let expected = [Some(files[0]), None, Some(files[1]), None, Some(files[2]), Some(files[3])];
        assert_eq!(pair(&images.map(String::from), &files), expected);
    }

    #[test]
    fn a_parts_box_is_not_taken_for_the_objects() {
        let edges = |a, b| {
            format!("<bndbox><xmin>{a}</xmin><ymin> 2.5 </ymin><xmax>{b}</xmax><ymax>9</ymax></bndbox>")
        };
        let (part, own) = (edges("0", "1"), edges("7", "3"));
        let text =
            format!("<annotation><object><part>{part}</part><name>a</name>{own}</object></annotation>");
        let objects = vec![("a".into(), Bounds { low: [3.0, 2.5], high: [7.0, 9.0] })];
        assert_eq!(parse(&text), Ok(Boxes { size: None, objects }));
        assert!(parse(&text.replace('7', "NaN")).unwrap_err().contains("<xmin>"));
        assert!((0..text.len()).all(|length| parse(&text[..length]).is_err()));
    }
}
