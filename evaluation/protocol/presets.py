"""Studies that are ready to run."""

from evaluation.protocol.design import Design, Sampling, StudyFile, System, real_system


def study_of_2019(*, demo: bool = False) -> StudyFile:
    """The design of Narayan-Chen et al. 2019, section 9.2. The demo's games hold fewer scenarios."""
    sampling = Sampling("demo", 16) if demo else Sampling("test", 100)
    systems = (real_system(sampling.split), System("planner", "generator"))
    return StudyFile(name="The 2019 study", seed=2019, evaluators=3, design=Design(sampling, systems))
