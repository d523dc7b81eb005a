import pandas as pd

from tests.signals import RATE


def summary(family, samples, rate=RATE):
    """A family's summary of one signal, by column name."""
    return pd.Series(family.transform([(samples, rate)])[0], family.get_feature_names_out())


def frames(family, samples, rate=RATE):
    """A family's frames of one signal."""
    return family.set_params(output="frames").transform([(samples, rate)])[0, 0]
