"""Tables, statistics, figures, the report, power and export."""

from analysis.stats.consistency import error_consistency
from analysis.stats.mixed import fit_logistic

__all__ = ["error_consistency", "fit_logistic"]
