"""How studies of pure noise come out, with repeated speakers and selection from 3000 columns.

python -m tests.benchmarks.random_labels
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skvoice import MannWhitneySelector, evaluate


def study(seed):
    random, speakers = np.random.default_rng(seed), np.repeat(np.arange(100), 3)
    X = random.normal(random.normal(size=(100, 3000))[speakers], 0.3)
    y = (random.random(100) < 0.4)[speakers]
    model = make_pipeline(MannWhitneySelector(), LogisticRegression())
    return evaluate(model, X, y, speakers=speakers).scores.loc["auc"]


if __name__ == "__main__":
    auc = pd.DataFrame(map(study, range(100)))
    print(f"Mean AUC of {len(auc)} studies: {auc.value.mean():.3f}, SD {auc.value.std():.3f}")
    print(f"Intervals wholly above 0.5: {sum(auc.low > 0.5)}; wholly below: {sum(auc.high < 0.5)}")
