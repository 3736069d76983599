"""Every number that was chosen by its results on real data, rather than derived."""

from typing import NamedTuple

from tauwise_solver.estimation.smoothing.settings import Settings


class Constants(NamedTuple):
    # Held-out scores. `benchmarks.constants` fits these, and those of profiles.
    smoothing: Settings = Settings(
        usual_distance=1.8,
        log_distance_variance=0.13,
        scale_smoothness=1.5,
        bandwidth=2.5,
        gaussian_misfit=0.2,
        kernel_misfit=0.8,
        tail_rows=0.5,
        tail_counts=0.7,
        counted_share=0.7,
        recount_rows=200.0,
        recount_factor=1.4,
        rival_luck=0.3,
    )
    spread_prior_rows: float = 30.0
    """The weight, in rows, of the belief that the two classes' scores spread alike."""
    overfit_optimism: float = 0.3
    """The optimism, in standard deviations, at which a model is half free to follow noise."""
    unknown_overfit: float = 0.3
    """How free to take it for scores that come without the model's own."""

    # Profiles.
    overfit_freedom: float = 0.5
    """The degrees of freedom per minority row at which a model is half free to follow noise."""
    theory_freedom: float = 2.0
    """The degrees of freedom per minority row at which the theory and the quantiles weigh alike."""
    theory_df: float = 40.0
    """The degrees of freedom at which they do so at the latest, however many rows there are."""
    shift_by_tails: float = 0.006
    """The variance of a shift of the real scores, over the majority's, per log²(1 + kurtosis)."""
    shift_by_gap: float = 0.005
    """What that gains where quantiles place the scores, as a share of the classes' squared gap.
    It comes of a direction slightly off theirs, which adds as much to each class's variance."""
    shift_by_dissent: float = 0.3
    """What it gains as a share of the squared distance between the theory's and their medians."""
    copied_optimism: float = 1.0
    """The standard errors by which copies may overstate a deviate, for each unit of distance."""
    variance_prior_rows: float = 15.0
    """The weight, in rows, of the score variance that a class's overall scale predicts."""
    skewness_kept: float = 0.5
    """The share of a free discriminant's skewness that a fitted model's scores keep."""
    most_skewness: float = 1.5
    """Skewness beyond this comes of a few far rows, which say nothing of the short tail."""
    farthest_skewed: float = 6.0
    """Between classes this far apart lie tails that the sample never reached."""

    # Plans. The prior is that a block's squared signal follows dimensions·variance^exponent.
    usual_exponent: float = 2.0
    """At 2 the ideal classifier's weights favour no direction, as a ridge penalty assumes."""
    exponent_std: float = 0.2
    block_scatter: float = 0.5
    """The relative standard deviation of a block's squared signal about that prior."""
    noise_factor: float = 10.0
    """On the known noise of the class means, for that of the covariance and of heavy tails."""
    independent_noise: float = 0.05
    """The share of that noise which is independent along z."""
    convincing_signal: float = 6.0
    """The ratio of the squared signal to its noise at which the measured shape counts for half."""

    # Tuning. C times the features' summed variance does not depend on their units.
    plain_scaled_C: float = 30.0
    """Ties go to the scaled C nearest this."""
    quietest_scaled_C: float = 10.0
    """Beside far larger columns, the quietest count once C times their variance is this."""
    least_std: float = 0.05
    """Optimisers stop within about 1e-3 of the right scores, which must be small beside this."""
    greatest_std: float = 2.5
    """On separable rows, wider scores make the loss so flat that optimisers stop far short."""
    cost_of_caution: float = 2.5e-3
    """Classes far apart need wider scores, so that limit rises until it costs at most this."""
    least_margin_rows: float = 10
    """The rows that lie exactly on the hinge's margins fix its intercept."""
    clearance: int = 2
    """Those rows vanish abruptly as C falls, so a fit must also exist this many steps lower."""
    collapse_margin: float = 0.75
    """A hinge that would collapse to β = 0 at this share of its signal may do so on a sample."""
    collapse_chance: float = 0.4
    """The share of real fits that then do collapse."""
    recipe_tie: float = 5e-4
    """Recipes whose objectives differ by less than this tie, and the mildest is taken."""


CONSTANTS = Constants()
