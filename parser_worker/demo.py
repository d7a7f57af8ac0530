def load_demo_once() -> None:
    pass
