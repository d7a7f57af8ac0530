"""Finding each `.aa` file's text, and reading models."""

from urllib.parse import unquote

from annotator.errors import InputError
from annotator.formats.decoding import decode_xml
from annotator.formats.files import File
from annotator.formats.game_names import usual_name
from annotator.formats.glozz.annotations import Annotations
from annotator.formats.material import Material
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.sdrt.graph import Dialogue


def _add(material: Material, file: File) -> None:
    path = file.path
    annotations = Annotations(file.read(), str(path))
    tried = None
    for partner in material.halves.partners(file, ".ac", in_siblings=True):
        if (text := annotations.own_text(partner.read(), str(partner.path))) is not None:
            dialogue = Dialogue(usual_name(unquote(path.stem))[:MAX_NAME], annotations.graph(text))
            material.add_graphs(file, [dialogue], annotations.left_out)
            return
        tried = tried or partner.path
    if tried:
        cause = f"its corpusHashcode does not fit {tried}, so that is not the text it annotates."
        raise InputError(str(path), cause)
    raise InputError(str(path), f"its text, {path.stem}.ac, is missing. Give the two together.")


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
