"""Finding each `.aa` file's text, and reading models."""

from collections.abc import Sequence
from urllib.parse import unquote

from annotator.errors import InputError
from annotator.formats.decoding import decode_xml
from annotator.formats.files import File
from annotator.formats.game_names import usual_name
from annotator.formats.glozz.annotations import Annotations
from annotator.formats.material import Material
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.notes import note
from annotator.sdrt.graph import Dialogue
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER


def _text(annotations: Annotations, texts: Sequence[tuple[File, bytes]], stem: str) -> str:
    for file, data in texts:
        if (text := annotations.own_text(data, str(file.path))) is not None:
            return text
    cause = f"its text, {stem}.ac, is missing. Give the two together."
    if texts:
        tried = texts[0][0].path
        cause = f"its corpusHashcode does not fit {tried}, so that is not the text it annotates."
    raise InputError(annotations.file, cause)


def _add(material: Material, file: File) -> None:
    path = file.path
    name = usual_name(unquote(path.stem))[:MAX_NAME]
    annotations = Annotations(file.read(), str(path))
    partners = material.halves.partners(file, ".ac", in_siblings=True)
    texts = [(partner, partner.read()) for partner in partners]
    with material.document(file, "dialogue", name, whole_file=True):
        annotations.check_layer()
        graph = annotations.graph(_text(annotations, texts, path.stem))
        material.add_graph(file, Dialogue(name, graph))
        material.leave_out(file, annotations.left_out)
        if any(unit.speaker == UNKNOWN_SPEAKER for unit in graph.units):
            note(f"GLOZZ units that name no speaker were given {UNKNOWN_SPEAKER}.", "speakers")


def read_documents(material: Material) -> None:
    halves = material.halves
    for file in halves.all(".aa"):
        _add(material, file)
    for text in halves.all(".ac"):
        if text.chosen and not halves.given(text, ".aa"):
            if not (annotations := next(halves.partners(text, ".aa", in_siblings=True), None)):
                cause = f"its annotations, {text.path.stem}.aa, are missing. Give the two together."
                raise InputError(str(text.path), cause)
            _add(material, annotations)


def add_model(material: Material, file: File, data: bytes) -> None:
    """The relation types that an `.aam` file declares."""
    model = decode_xml(data, str(file.path)).find("annotationmodel")
    if model is None:
        cause = "it has no <annotationModel> element, so it is not a GLOZZ model."
        raise InputError(str(file.path), cause)
    types = model.iterfind("relations/type")
    names = (each.get("name", "").strip()[:MAX_LABEL] for each in types)
    material.relation_types += [material.relation_names.spell(name) for name in names if name]
