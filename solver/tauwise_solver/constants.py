"""Every number that was chosen by judgement or by its results on real data, rather than derived.

Write `constants.NAME` where one is used, so that `benchmarks.constants` can vary it. That command
measures what each earns on datasets left out. Tolerances and limits are not here.
"""

# The estimator of two classes' errors from held-out scores.
USUAL_DISTANCE = 1.8
"""The prior's median for the distance between the classes' means, in standard deviations."""
LOG_DISTANCE_VARIANCE = 0.13
"""The prior's variance, in the logarithm of that distance."""
FORECAST_SHRINKAGE = 1 / 3
"""The share of the shrinkage toward that prior that a forecast takes. All of it suits the
threshold, but flatters a weak model by points. With none, single forecasts stray further."""
SHRINKAGE_ONSET = 4.0
"""At a distance of z standard errors, the forecast takes 1 − exp(−z²/this) of that share."""
SPREAD_PRIOR_ROWS = 30.0
"""The weight, in rows, of the prior that the two classes' scores have equal variances."""
BOUND_PRIOR_ROWS = 5.0
"""With this many rows, a bound takes a class's spread half from that prior and half as measured."""
SCALE_SMOOTHNESS = 1.5
"""The latent distance over which the binormal scale is smoothed."""
BANDWIDTH = 2.5
"""Of the kernel estimate, in standard deviations times rows^(−1/3)."""
GAUSSIAN_MISFIT = 0.2
"""The Anderson–Darling distance up to which a class is taken to be Gaussian."""
KERNEL_MISFIT = 0.5
"""The distance left by the kernel estimate beyond which the bare counts get weight, as for ties."""
COUNTED_SHARE = 0.7
"""The least that a standard error lies from a fitted Gaussian's, at 0, to a count's, at 1."""
TEST_ROWS, TEST_ROWS_FACTOR = 200.0, 1.4
"""Intervals allow for the noise of the test set that checks them. It is taken to have this many
rows of a class, or this multiple of the class's training rows, whichever is more."""
THRESHOLD_TIE = 0.3
"""Two thresholds cannot be told apart within this many standard errors of the rows between them."""
OVERFIT_OPTIMISM = 0.3
"""The gain of training on held-out scores, in standard deviations, that is half overfit."""
UNKNOWN_OVERFIT = 0.3
"""How overfit, from 0 to 1, a model is taken to be if its training scores are not given."""

# The scores that a profile predicts.
OVERFIT_FREEDOM = 0.5
"""The degrees of freedom per minority row at which a model counts as half overfit."""
THEORY_FREEDOM, THEORY_DF = 2.0, 40.0
"""The theory and the profile's quantiles weigh alike at this many degrees of freedom per minority
row, or at this many in all, whichever is fewer."""
CHANCE_OF_GAUSSIANS = 10.0
"""The quantiles count from this misfit on, and in full from twice it. For Gaussian classes it is χ²
with 5 degrees of freedom, which passes the first in 8% of samples and the second in 0.1%."""
SAMPLED_ROWS = 4096
"""A profile measures a larger class's shape on a sample, which may have as few rows as this."""
SHIFT_BY_TAILS = 0.006
"""The variance of a shift of the real scores, over the majority's, per log²(1 + kurtosis)."""
SHIFT_BY_GAP = 0.005
"""What that variance gains where quantiles place the scores, as a share of the classes' squared
gap. It comes of a direction slightly off theirs, which adds as much to each class's variance."""
CLEAR_GAP = 0.25
"""The gap between the classes, over the distance between their means, from which the hard margin
follows the discriminant. Across a narrower one, a slightly different direction does far better."""
DISCRIMINANT_OPTIMISM = 0.25
"""The real model follows its rows' tails further than the discriminant does. So at a bound the
quantiles may understate the probit of an error by this much for each degree of freedom per row."""
COPIED_OPTIMISM = 1.0
"""The standard errors by which copied rows may understate an error, for each unit of distance."""
DISCRETE_RANK, DISCRETE_COPIES = 30, 0.2
"""Below this rank, rows that repeat this often in both classes are discrete, and not copied."""
FULL_RANK = 0.9
"""A rank below this share of the rows shows constant or duplicated columns."""
VARIANCE_PRIOR_ROWS = 15.0
"""The weight, in rows, of the score variance that a class's overall scale predicts."""
CHANCE_SKEWNESS = 9.0
"""A squared skewness of this over the rows counts as none. A Gaussian sample's is 6 on average."""
MOST_SKEWNESS = 1.5
"""Skewness beyond this comes of a few far rows, which say nothing of the short tail."""
SKEWNESS_KEPT = 0.5
"""The share of a discriminant's skewness that a model with many degrees of freedom keeps. Also the
share of the majority's long lower tail that shortens its upper one, where its errors are."""

# Plans.
SIGNAL_EXPONENT = 2.0
"""The prior is that a block's squared signal follows dimensions·variance^this. At 2 the ideal
classifier's weights favour no direction, as a ridge penalty assumes."""
CONVINCING_SIGNAL = 24.0
"""The ratio of the squared signal to its noise at which the measured shape counts for half."""
UNSEEN_SIGNAL = 0.08
"""A far larger sample may find the signal this share stronger or weaker than the likely shape says.
It widens a plan's interval, whose ends would otherwise allow only for the present error's noise."""

# Tuning and training recipes. C times the features' summed variance does not depend on their units.
PLAIN_SCALED_C = 30.0
"""Ties go to the scaled C nearest this."""
QUIETEST_SCALED_C = 10.0
"""Beside far larger columns, the quietest count once C times their variance is this."""
LEAST_STD = 0.05
"""Optimisers stop within about 1e-3 of the right scores, which must be small beside this spread."""
GREATEST_STD, COST_OF_CAUTION = 2.5, 2.5e-3
"""On separable rows, wider scores make the loss so flat that optimisers stop far short. Classes
far apart need wider scores, so the limit rises until it costs the objective at most this."""
LEAST_MARGIN_ROWS, CLEARANCE = 10, 2
"""The rows that lie on the hinge's margins fix its intercept. They vanish abruptly as C falls, so
a fit must also exist this many steps lower on the grid."""
COLLAPSE_MARGIN = 0.75
"""A hinge that would collapse to β = 0 at this share of its signal may do so on a real sample."""
COLLAPSE_GAP = 0.25
"""A fragile hinge whose classes' median scores lie g apart, as a share of the distance between its
margins, is useless at its threshold with the chance exp(−(g/this)²)."""
OVERLAPPING_ROWS = 2.0
"""With fewer majority rows per dimension, classes seldom overlap enough to collapse a hinge."""
STEADY_BALANCE, NEAR_BALANCE = 0.5, 0.8
"""A hinge on overlapping classes is fragile unless its lighter class has the first share of the
other's total weight. The second share is safe, and unlike 1 leaves the intercept determined."""
RECIPE_TAUS, RECIPE_GRADIENTS = (4.0, 20.0, 100.0), (0.5, 0.05, 0.005)
"""The τ that recipes try, and the minority's total gradient as a share of the majority's. The
optimum is a long, flat valley, where twenty pairs did no better than these nine."""
ABSOLUTE_TIE, RELATIVE_TIE = 5e-4, 0.01
"""Models tie if their objectives differ by less than this amount and this share."""

# Many classes: the calibration of held-out logits. Priors are standard deviations, in logits.
SLOPE_PRIOR, TRAIT_PRIOR, RESIDUAL_PRIOR = 10.0, 3.0, 1.0
"""Of the slope, which it keeps finite where no row is wrong; of the coefficient of each trait of
the classes; and of a class's own departure from what its traits predict."""

# Many classes: their errors.
LOGIT_BANDWIDTH = 0.8
"""Of the kernel that smooths each row's mistake, in standard deviations times rows^(−1/3)."""
CURVE_PRIOR = 5.0
"""Of the log-odds of a class's error, and of their slopes in log n and in 1/√n for its size n."""
CLASS_DISPERSION = 0.15
"""The prior share of a mistake's variance that lies between classes, and its weight in classes."""
UNSEEN_VARIANCE = 0.3
"""No row shows how far its class's sample lies from the class. That adds this share of the
variance of a count of mistakes."""
HELD_OUT_ERROR = 0.1
"""The standard error, in an error's log-odds, of approximating leave-one-out logits. It is doubled
for surrogates, and for the methods that shrink a rare class by the rows left out."""

# Many classes: their profile.
CLASS_SPREAD_PRIOR_ROWS, CLASS_SPREAD_SCATTER = 2, 0.3
"""A class's spread is shrunk to the common one by this many rows. Logarithms of spreads that differ
by no more than this differ by the classes' shapes alone, and following them harms the shifts."""
CARRIED_OVER = 0.5
"""The share of a class's unexpected error under the discriminant that another model makes too."""
MEASURED_OVERLAP_ERROR, UNMEASURED_OVERLAP_ERROR = 0.3, 1.2
"""The standard error of a forecast's log-odds, with the discriminant's errors measured and without.
The first is for small errors, which lie in the tails, and falls as they grow."""

# When to warn, or to ask.
FEW_ROWS = 10
"""With fewer independent rows of a class, single training sets land far from their average."""
CHANCE_SIGNIFICANCE, REVERSED_SIGNIFICANCE = 2.1, -2.33
"""Random labels put the minority's mean this many standard errors higher one time in fifty, and
this many lower one time in a hundred."""
CHANCE_ERROR = 0.99
"""An exact forecast with this share of the error of guessing is no better than it."""
ALMOST_PERFECT_AUC, FEW_FOR_PERFECT = 0.998, 100
"""On fewer rows of a class, this AUC comes as readily of a leak as of an easy problem."""
HEAVY_KURTOSIS, CLUSTERED_KURTOSIS, ROWS_TO_SEE_CLUSTERS = 4.0, -1.0, 50
"""The excess kurtosis beyond which a profile's scores are not Gaussian."""
NOTICEABLY_REPEATED = 0.3
"""The share of the apparent separation that may come of copied rows."""
LEAST_USEFUL_RECALL = 0.1
"""The rows that a bound on precision needs are counted at no lower recall than this."""
NEAR_SEPARABILITY, NEAR_ESTIMATED_SEPARABILITY = 1.11, 4.0
"""The factor within which n/d is near the separability threshold. A profile only estimates that."""
SAME_MODEL = 0.05
"""Two models are in effect one if their mean scores differ by less than this share of a spread."""
SCORES_MISFIT, CHANCE_MISFIT = 0.25, 3.0
"""Observed scores differ from the forecast beyond a relative W₂ of the first + the second/√rows."""
FAR_EXTRAPOLATION = 10
"""The growth beyond which signal that a sample cannot show may decide a plan."""
NEAR_PHASE, FAR_FROM_LIMIT = 2, 0.1
"""A dataset is near another phase within this factor in its minority rows. It contradicts the
theorem if a balanced error at its own size is this far from the limit."""
NEARLY_EQUAL_CLASSES = 0.8
"""With counts this close, which class is the rarer is an accident of the sample."""
