"""Bring the Chinese translation file up to date with the source, and compile it.

Run it after changing any text, fill in what it lists (Qt Linguist opens the file), and run it
again. `lupdate` is not used because it cannot see the engine's errors or the catalogue's notes.
"""

import ast
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
RESOURCES = ROOT / "resources/stargrove_resources"
TRANSLATIONS = RESOURCES / "translations/zh_CN.ts"
BACKEND_SENTENCES = "notice", "sandbox_notice", "overshoot"
# The constants that the runner of agents stores as a node's reason, or as a notice in its output.
STORED_SENTENCES = {
    *("CRASHED", "LEFT", "NO_RUNNER", "FAULT"),
    *("CUT", "EXITED", "TIMED_OUT", "OUT_OF_SCOPE", "NOTICES"),
}
# An erasure and a restore store reasons too.
ALSO_STORING = "archive/removing/agents.py", "store/restored_nodes.py"


def source_texts() -> list[str]:
    catalogue = tomllib.loads((RESOURCES / "catalogue.toml").read_text("utf-8"))
    texts = {model["note"] for model in catalogue["model"]}
    connectors = tomllib.loads((RESOURCES / "connectors.toml").read_text("utf-8"))
    for kind in connectors["kind"]:
        labels = (field["label"] for field in kind["fields"] + connectors["common"])
        texts.update([kind["help"], kind["token_label"], *labels])
    for backend in tomllib.loads((RESOURCES / "backends.toml").read_text("utf-8")).values():
        texts.update(backend[key] for key in BACKEND_SENTENCES if key in backend)
    files = *ROOT.glob("core/**/*.py"), *ROOT.glob("desktop/**/*.py")
    # The command line and the servers speak English only.
    spoken = (file for file in files if "interfaces" not in file.relative_to(ROOT).parts)
    nodes = [node for file in spoken for node in ast.walk(ast.parse(file.read_bytes()))]
    translated = {"tr", "Phrase", *_descendants("UserError", nodes)}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id=name), args=[ast.Constant(value=str(text)), *_]):
                texts.update([text] if name in translated else [])
    return sorted(texts.union(_stored_by_agents()))


def _stored_by_agents() -> Iterator[str]:
    engine = ROOT / "core/stargrove"
    for file in (*engine.glob("agents/**/*.py"), *(engine / each for each in ALSO_STORING)):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id="Verdict"), args=[_, ast.Constant(value=str(text))]):
                    yield text
                case ast.Assign(
                    targets=[ast.Name(id="PAUSED" | "STOPPED")], value=ast.Constant(value=str(text))
                ):
                    yield text
                case ast.Assign(targets=[ast.Name(id=name)]) if name in STORED_SENTENCES:
                    said = ast.literal_eval(node.value)
                    yield from said.values() if isinstance(said, dict) else [said]


def _descendants(name: str, nodes: list[ast.AST]) -> set[str]:
    """The class and those that inherit from it."""
    heirs = [
        node.name
        for node in nodes
        if isinstance(node, ast.ClassDef) and name in map(ast.unparse, node.bases)
    ]
    return {name}.union(*(_descendants(heir, nodes) for heir in heirs))


def read_translations() -> dict[str, str]:
    messages = ElementTree.parse(TRANSLATIONS).iter("message")
    return {m.findtext("source", ""): m.findtext("translation", "") for m in messages}


def write_translations(translations: dict[str, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language="zh_CN")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "Stargrove"
    for source, translation in translations.items():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = source
        state = {} if translation else {"type": "unfinished"}
        ElementTree.SubElement(message, "translation", state).text = translation
    ElementTree.indent(root)
    TRANSLATIONS.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def main() -> None:
    known = read_translations()
    translations = {text: known.get(text, "") for text in source_texts()}
    write_translations(translations)
    lrelease = Path(sys.executable).with_name("pyside6-lrelease")
    subprocess.run([lrelease, "-silent", TRANSLATIONS], check=True)
    for text, translation in translations.items():
        if not translation:
            print(repr(text))


if __name__ == "__main__":
    main()
