"""The pruner."""

import optuna
from optuna.trial import FrozenTrial, TrialState

from ._mirror import FORECAST, Mirror
from ._space import Space


class Pruner(optuna.pruners.BasePruner):
    """Prunes a trial once its curve has no fair chance of ending best. Any sampler will do.

    A whole curve is taken to be as long as the longest that has run to its end.
    """

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        """Says whether to stop the trial, from all that it has reported."""
        others = study.get_trials(deepcopy=False, states=(TrialState.COMPLETE, TrialState.PRUNED))
        ends = (each.last_step or 0 for each in others if each.state == TrialState.COMPLETE)
        step, last = trial.last_step, max(ends, default=0)
        space = Space(others, trial.distributions)
        if step is None or step >= last or not (trial.params and space.distributions):
            return False
        mirror = Mirror(study.study_name, {"early_stopping": {"steps": last + 1}})
        mirrored, id = mirror.update(study, [*others, trial], space), len(others)
        if not mirrored.progress(id, step + 1, {"y0": trial.intermediate_values[step]}):
            return False
        if (forecast := mirrored.request("history")["trials"][id].get("forecast")) is not None:
            # Optuna's own pruners keep their notes in this way too.
            study._storage.set_trial_system_attr(trial._trial_id, FORECAST, forecast)
        return True
