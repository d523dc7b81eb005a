from tests.evaluation.conftest import corpus, log

__all__ = ["corpus", "log"]
