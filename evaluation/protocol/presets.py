"""Studies that are ready to run."""

from msgspec.structs import replace

from annotator.formats.corpora import MDC
from evaluation.protocol.design import Design, Sampling, StudyFile, System, real_system


def study_of_2019(*, demo: bool = False, among_others: bool = False) -> StudyFile:
    """Narayan-Chen et al. 2019, section 9.2. The demo is smaller, and enters the planner."""
    sampling = Sampling("demo", 16) if demo else Sampling("test", 100)
    if among_others and not demo:
        sampling = replace(sampling, corpus=MDC.key)
    models = ("planner",) if demo else ("seq2seq", "seq2seq-global-local")
    systems = (real_system(sampling.split), *(System(name, "generator") for name in models))
    design = Design(sampling, systems)
    return StudyFile(name="The 2019 study", seed=2019, evaluators=3, design=design)


def builder_demo() -> StudyFile:
    sampling = Sampling("demo", 12, role="builder", turns="either")
    models = ("builder", "literal")
    systems = (real_system("demo"), *(System(name, "generator") for name in models))
    design = Design(sampling, systems, earlier_context=True)
    return StudyFile(name="Builder demo", seed=29, design=design)
