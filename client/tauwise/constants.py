"""Every statistical number of the library that was chosen by its results, rather than derived.

Tolerances, block sizes and limits on work stand beside the code that they bound.
"""

from dataclasses import dataclass

MAX_SCORES = 2_000_000
"""The rows of scores in a request. Both ends need it, and the client may lack the solver."""


@dataclass(frozen=True)
class Constants:
    # Repeated rows.
    expected_by_chance: float = 0.05
    """A row repeats by chance if, were its columns independent, this many would be expected."""
    commonplace: float = 20.0
    """So does a row, such as an empty text, that is this many times as common as is usual."""
    conflicting_share: float = 0.1
    """Copies share their label. If this share of the repeated rows of a table of categories occur
    under two labels, its repeats are not copies."""
    most_levels: int = 20
    """A column with more values than this is a measurement, and not a category."""
    longest_chain: float = 10.0
    """Repeats that would join groups into one this many times the largest are commonplaces."""

    # Sample weights.
    class_weight_ramp: tuple[float, float] = (2.0, 4.0)
    """How far the rarest class's weights exceed the commonest's, in standard deviations of the
    log-weights within a class. Up to the first they are frequencies, and from the second they
    are class weights. Amounts and counts stay under 2, and balanced weights are far over 4."""
    doubtful_odds: float = 1.25
    """The factor by which the two readings of the weights must differ for it to matter."""

    # Rows in time.
    periods: int = 10
    """Each is held out whole. More would leak across more borders, and fewer would show too little
    of how periods differ."""
    periods_ahead: float = 3.0
    """The intervals are for the mean error over the next so many periods."""
    drift_significance: float = 2.5
    """In standard errors. Rows that are independent pass it in a few fits of a hundred."""
    drift_ahead: float = 2.0
    """The later half of the rows lies a quarter of their span past the middle. If the drift goes
    on, the next periods will differ from that half by about twice what it did from the whole."""
    drift_damping: float = 0.5
    """The share of that change which the forecast takes: it is as likely to stop as to go on."""
    later_rows: int = 10
    """With fewer of the minority in the later periods, those alone can set no threshold."""

    # Subgroups and wrong labels.
    held_out_inflation: float = 1.25
    """Held-out errors share their training rows, so their count varies more than a binomial one:
    as much for a model that follows no noise, and up to twice as much for one that does."""
    fair_share_of_recall: float = 0.8
    """A subgroup is missed if its recall is clearly under four fifths of the whole's."""
    most_wrong_labels: float = 0.2
    usual_wrong_labels: float = 0.03
    """Of a class's rows. The second is assumed for many classes, where no rate is fitted."""
    wrong_label_evidence: float = 7.0
    """In deviance. Right labels on a logistic curve give less about 99 times in 100."""
    decided_by_doubts: float = 0.1
    """Doubtful labels decide a threshold if, without them, it would treat this share of a class
    differently."""

    # Held-out scores.
    tie_tolerance: float = 0.01
    """A correction under this share of the scores' spread is too small to split a tie."""
    few_rows: int = 100
    """In a class of fewer rows, one Newton step understates the correction by several points."""
    few_groups: int = 60
    """The same for groups."""
    narrowed_spread: float = 0.75
    """The fall in the scores' spread without a fold, over the fall in the classes' gap. It is 1/2
    for weights that are all noise, and 1 for weights that are all signal."""
    related_minimum: float = 0.8
    """The correlation with a Newton step's scores from which a model's own minimum is a useful
    surrogate."""
    outstanding_column: float = 4.0
    """A column carries much of the signal if the class means differ on it by this many times
    what they typically do, or would by chance. Without this, a sparse model of one strong column
    is forecast several points too pessimistically."""
    lasso_agreement: float = 0.25
    """Two estimates of a class's mean score agree within this share of its spread."""
    lasso_curvature: float = 0.03
    """Where a group is left out, this share of the curvature of the parabola that touches the L1
    penalty keeps a weight from swinging far through zero."""
    ample_class: int = 30
    """With so many rows in each of many classes, groups that span them are held out by folds."""
    shared_across_classes: float = 0.1
    """With fewer, a row's correlations with its group's rows of other classes must add up to this
    for each class. One fit is a point or two pessimistic near 0.03, and 6 to 25 near 0.4."""
    copy_distance: float = 0.05
    """A refitted copy scores rows alike if it differs by this share of the scores' spread."""
    copy_noise: float = 1.25
    """Or by this many times what copies with other seeds differ among themselves."""

    # The linear model.
    same_unit: float = 10.0
    """Columns in one unit, such as an embedding's or word counts, spread within this ratio."""
    table_columns: int = 200
    """Up to this many, each column is a measurement of its own. Of more, the quietest tenth may
    be idle."""
    caution: float = 0.75
    """The least of a noisy curve lies too far out, and strong penalties vary least. So a loss is
    raised by this share, over the minority's rows, for each squared decade from the usual C."""
    usual_C: tuple[float, float] = (1.0, 30.0)
    """Times the columns' summed variance: for two classes, and for more. With many classes a
    strong penalty spoils directions, which no shift can mend."""
    mixed_share: float = 0.3
    """The share of the minority's rows that are mixtures of others, from which the user is told."""

    # The default model.
    ramps: int = 12
    """For each column of a table. More follow noise, and fewer miss a narrow band."""
    kernel_gamma: float = 0.6
    """At the median distance the kernel is exp(−γ). A narrower one needs far more features."""
    head_C: tuple[tuple[float, ...], ...] = ((0.75, 7.5), (7.5, 75.0))
    """Times the features' summed variance: for two classes, and for more, as with `usual_C`."""
    adaptive_C: float = 0.25
    """The same for both fits of the adaptive ridge. The test error is flat from 0.08 to 1."""
    adaptive_rows: int = 150
    """With more in the minority, the other members find the columns that matter as well."""
    trees: int = 120
    """A third of them score a held-out row, and fewer than 40 would make its score noisy."""
    leaf_rows: int = 3
    """For two classes, whose threshold needs graded scores. Many classes have leaves of one."""
    forest_floor: float = 0.04
    """Shared among the classes' votes before their logarithm, since many are 0."""
    boosting_rows: int = 60
    """With fewer in the rarest class, boosting adds nothing to the forest."""
    boosting_rounds: int = 80
    boosting_depth: int = 4
    boosting_rate: float = 0.08
    """With 100 rows of the rarest class. It rises with their square root."""
    evidence_temperature: float = 4.0
    """A member that lags by two standard errors keeps 1/e of its weight. The test error is flat
    from 2 to 16."""
    linear_prior: float = 2.0
    """Before the rows say anything, a line is twice as likely to be best as any other member.
    At 1 the mean test error is no higher, but on linear problems it is up to 0.8 points higher."""
    rare_class_bias: float = 0.2
    """Each member's held-out scores of classes of a few rows are biased in its own way. So with
    many classes, a difference of this share of the loss counts as one standard error."""

    # Comparing.
    paired_bandwidth: float = 2.0
    """Of the kernel that smooths a mistake, in standard deviations times the smaller class's rows
    to the power −1/3. A narrower one loses power, and a wider one tells equal models apart."""

    # Monitoring.
    harmless_drift: float = 0.03
    """The share of their spread by which new scores may differ from held-out ones with no warning,
    however many rows there are."""
    drift_limits: tuple[float, float] = (-3.0, 1.35)
    """The misfit of two classes' scores, in standard errors, beyond which they have drifted. A fall
    in the scores is easy to see. A rise looks much like a greater prevalence, so that side gets
    nearly all of the false alarms, which are at most 9%."""
    drift_of_many: float = 3.0
    """The same for many classes, on either side. Their held-out logits are rougher, which alone
    gives a misfit of 1 or so."""


CONSTANTS = Constants()
