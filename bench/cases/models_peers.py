"""Estimates, standard errors and log-likelihoods against lmfit, iminuit and statsmodels."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import stats

from harness import Array, BenchmarkError, Row
from models import lmfit_peer, minuit_peer, studies
from models.answers import Answer, Gaps, our_answer, require_agreement
from models.lmfit_peer import lmfit
from models.studies import Columns, Study, Values
from our_package import talweg

# lmfit and iminuit take their errors from finite differences.
ALLOWED = {
    "lmfit": Gaps(1e-4, 1e-4, 1e-7),
    "iminuit": Gaps(1e-3, 1e-3, 1e-6),
    "statsmodels": Gaps(1e-6, 1e-6, 1e-8),
}

Pair = tuple[Answer, Answer]  # Talweg's, then the peer's.


@dataclass(frozen=True)
class Peak:
    """In lmfit's names. The definitions are of what lmfit derives."""

    call: str
    peer: str
    truth: Values
    definitions: Mapping[str, str] = field(default_factory=dict)


COMMON = {"amplitude": 12, "center": 4.5, "sigma": 0.5}
PEAKS = [
    Peak(
        "gaussian(x, amplitude, center, sigma)",
        "GaussianModel",
        COMMON,
        {"fwhm": "sqrt(8*log(2))*sigma", "height": "amplitude/(sigma*sqrt(2*pi))"},
    ),
    Peak(
        "lorentzian(x, amplitude, center, sigma)",
        "LorentzianModel",
        COMMON,
        {"fwhm": "2*sigma", "height": "amplitude/(pi*sigma)"},
    ),
    Peak(
        "voigt(x, amplitude, center, sigma, gamma)",
        "VoigtModel",
        {**COMMON, "gamma": 0.3},
        {"height": "voigt(center, amplitude, center, sigma, gamma)"},
    ),
    Peak(
        "pseudo_voigt(x, amplitude, center, 2*sigma, fraction)",
        "PseudoVoigtModel",
        {**COMMON, "fraction": 0.4},
        {"height": "pseudo_voigt(center, amplitude, center, 2*sigma, fraction)"},
    ),
    Peak(
        "emg(x, amplitude, center, sigma, 1/gamma)",
        "ExponentialGaussianModel",
        {**COMMON, "gamma": 1.2},
    ),
]


def against_lmfit(peak: Peak) -> Pair:
    model = getattr(lmfit.models, peak.peer)() + lmfit.models.LinearModel()
    values = {**peak.truth, "slope": 0.1, "intercept": 2}
    truth = lmfit_peer.free_parameters(model, values, derived=peak.definitions)
    x = np.linspace(0, 10, 300)
    y = np.random.default_rng(0).normal(model.eval(truth, x=x), 0.15)
    lines = [f"y ~ {peak.call} + intercept + slope*x"]
    lines += (f"{name} = {expression}" for name, expression in peak.definitions.items())
    result = talweg.fit("\n".join(lines), {"x": x, "y": y})
    return our_answer(result), lmfit_peer.fit(model, truth, x, y, ftol=1e-14, xtol=1e-14)


def scatter(c: Columns, a: float, b: float, s: float, g: float) -> Array:
    return np.asarray(stats.norm.logpdf(c["y"], a + b * c["x"], s * np.exp(g * c["x"])))


def earlier(c: Columns, a: float, b: float, s: float) -> Array:
    measured = stats.norm.logpdf(c["earlier"][0], b, studies.EARLIER_ERROR)
    return np.append(stats.norm.logpdf(c["y"], a + b * c["x"], s), measured)


def lognormal(c: Columns, a: float, k: float, s: float) -> Array:
    return np.asarray(stats.lognorm.logpdf(c["y"], s, scale=a * np.exp(-k * c["x"])))


def student(c: Columns, nu: float, a: float, b: float, s: float) -> Array:
    return np.asarray(stats.t.logpdf(c["y"], nu, a + b * c["x"], s))


def weibull(c: Columns, k: float, life: float) -> Array:
    return np.asarray(stats.weibull_min.logpdf(c["y"], k, scale=life))


def mixture(c: Columns, w: float, m1: float, s1: float, m2: float, s2: float) -> Array:
    first, second = stats.norm.pdf(c["y"], m1, s1), stats.norm.pdf(c["y"], m2, s2)
    return np.asarray(np.log(w * first + (1 - w) * second))


def events(c: Columns, **parameters: float) -> float:
    return minuit_peer.events_log_likelihood(c["y"], **parameters)


LOG_LIKELIHOODS: list[tuple[Study, Callable[..., Array | float]]] = [
    (studies.SCATTER, scatter),
    (studies.EARLIER, earlier),
    (studies.LOGNORMAL, lognormal),
    (studies.STUDENT, student),
    (studies.WEIBULL, weibull),
    (studies.MIXTURE, mixture),
    (studies.EVENTS, events),
]


def fit_study(study: Study) -> tuple[Columns, Answer]:
    columns = study.simulate(np.random.default_rng(0))
    return columns, our_answer(study.fit(columns))


def against_minuit(study: Study, terms: Callable[..., Array | float]) -> Pair:
    columns, ours = fit_study(study)
    truth = study.truth_as_labelled_by(ours.estimates)
    return ours, minuit_peer.maximise(
        lambda **parameters: float(np.sum(terms(columns, **parameters))),
        {name: truth[name] for name in study.truth},
        tolerance=1e-6,
        strategy=2,
    )


def against_glm(study: Study) -> Pair:
    columns, ours = fit_study(study)
    y, design = columns["y"], sm.add_constant(columns["x"])
    if study is studies.BINOMIAL:
        y = np.column_stack([y, columns["n"] - y])
    family = sm.families.Poisson() if study is studies.POISSON else sm.families.Binomial()
    quasi = study is studies.QUASI_BINOMIAL
    peer = sm.GLM(y, design, family).fit(tol=1e-13, scale="X2" if quasi else None)
    estimates, errors = (dict(zip("ab", of, strict=True)) for of in (peer.params, peer.bse))
    return ours, Answer(estimates, errors, None if quasi else peer.llf)


def against_negative_binomial() -> Pair:
    """statsmodels fits alpha, which we derive from the size."""
    study = studies.NEGATIVE_BINOMIAL
    columns, ours = fit_study(study)
    names = ("a", "b", "alpha")
    model = sm.NegativeBinomial(columns["y"], sm.add_constant(columns["x"]))
    start = [{**study.truth, **study.derived}[name] for name in names]
    peer = model.fit(start, method="newton", tol=1e-13, maxiter=100, disp=False)
    estimates, errors = (dict(zip(names, of, strict=True)) for of in (peer.params, peer.bse))
    return ours, Answer(estimates, errors, peer.llf)


def comparisons() -> Iterator[tuple[str, str, Callable[[], Pair]]]:
    for peak in PEAKS:
        yield peak.call.partition("(")[0], "lmfit", partial(against_lmfit, peak)
    for study, terms in LOG_LIKELIHOODS:
        yield study.name, "iminuit", partial(against_minuit, study, terms)
    for study in (studies.BINOMIAL, studies.POISSON, studies.QUASI_BINOMIAL):
        yield study.name, "statsmodels", partial(against_glm, study)
    yield studies.NEGATIVE_BINOMIAL.name, "statsmodels", against_negative_binomial


def run() -> Iterator[Row]:
    failures = []
    for name, peer, compare in comparisons():
        try:
            gaps = require_agreement(*compare(), ALLOWED[peer])
            yield Row(f"Answers, {name}", "", peer, "", str(gaps))
        except BenchmarkError as error:
            failures.append(f"\n  {name}: {error}")
    if failures:
        raise BenchmarkError("".join(failures))
