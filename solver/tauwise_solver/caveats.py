"""Every warning that the solver gives: its code, and its one text."""

from dataclasses import dataclass


@dataclass
class Caveat:
    """Something to know before acting on the answer."""

    code: str
    """A stable name, such as `few_minority_rows` or `no_signal`."""
    message: str
    """What it means and what to do."""


TEXTS = {
    "few_minority_rows": "With so few independent rows of a class, the real errors can lie far "
    "from this forecast. Go by the intervals where there are any, and collect more of those rows.",
    "no_signal": "The model cannot be told from guessing, and no threshold or shift changes that. "
    "Either the features say nothing about the labels, or these are too few rows to show it.",
    "reversed_scores": "The scores rank the classes backwards, by more than chance explains, so no "
    "threshold on them is of use. They must rise toward the label that sorts last: negate them, or "
    "take the other column of `predict_proba`. If they are a fitted model's, its training "
    "diverged: scale the columns.",
    "almost_no_error": "These few rows show almost no error. The problem may be that easy, but a "
    "column that leaks the label looks the same, and so do features that were tuned or selected on "
    "these labels. Then the forecast is far too optimistic: check it on rows that the features "
    "never saw.",
    "too_few_rows_for_bound": "To show that this bound holds with a confidence of {confidence:g} "
    "takes at least {needed:,} independent rows of the {bounded} class, and there are {rows:,.0f}. "
    "The threshold rests on a tail that the rows do not reach, so it may cost many errors and "
    "still fail. Collect more rows, or ask for less or for a lower `confidence`.",
    "precision_out_of_reach": "At this prevalence the model reaches that precision only by finding "
    "under 1% of the positive rows, if at all. Ask for less, or for the best `fbeta` with a `beta` "
    "below 1.",
    "accuracy_out_of_reach": "Not even the surest rows can be shown to reach that accuracy, so "
    "none is accepted. Label more rows, or ask for less or for a lower `confidence`.",
    "class_mostly_wrong": "The accuracy is reached although most accepted rows of some class are "
    "predicted wrongly. See `abstention.classes`. If that class matters, ask for a higher "
    "accuracy, or for an objective that counts its errors.",
    "not_gaussian": "The scores of a class have heavy tails or fall into clusters, which makes a "
    "model's scores hard to predict, so the intervals are widened. Fit the model and summarise "
    "with `model=` for a surer answer, and look for outliers, or for features that need a "
    "logarithm.",
    "repeated_rows": "Many rows are copies or mixtures of others, as after oversampling. The "
    "classes then look further apart than new rows will, so the forecast may be far too "
    "optimistic. Summarise and train on the original rows, with class weights if need be.",
    "near_separability_threshold": "n/d is close to the separability threshold. A sample of this "
    "size can fall on either side, and without a penalty the scale of its scores varies widely. A "
    "finite C steadies it.",
    "near_degenerate_fit": "On a real sample this hinge may ignore the features (β = 0), or "
    "nearly, and the threshold then does far worse than forecast. Use `recommended.training`, "
    "balanced class weights, or the logistic loss.",
    "class_weight_ignored": "These class weights change nothing: the margin is hard, or C is so "
    "large that it is in effect, so they scale a loss that is zero on every training row. Use "
    "`recommended.training` or the threshold, or a soft margin with a smaller C.",
    "nothing_to_tune": "`max_margin` has no C and ignores class weights. Tune `hinge` for a soft "
    "margin.",
    "observed_scores_differ": "The scores sent are further from the forecast than chance explains, "
    "so its threshold may not suit this model. Check that they are the training rows' "
    "`decision_function`, rising toward the minority, and that the learner and C are those "
    "trained. For real data, send a profile.",
    "minority_alone_falls_short": "The target is missed even with as many minority rows as "
    "majority rows. Growing `both` classes may reach it.",
    "target_lost_again": "With {rows:,.0f} rows in all the target is missed again, or this learner "
    "has no fit. More rows are not always better for it: /v1/tune finds a steadier one.",
    "far_extrapolation": "The plan is more than {factor} times the size that was summarised, and "
    "signal in directions that so few rows cannot show may decide it. Collect part of the rows, "
    "then plan again.",
    "outside_assumptions": "{reason} Use /v1/recommend.",
    "on_boundary": "a − c equals b or 2b, where the outcome turns on constants that the theorem "
    "leaves out. /v1/recommend takes them into account.",
    "near_boundary": "A factor of {factor} in the minority rows would change the phase, so the "
    "limiting errors are a poor guide. /v1/recommend gives the errors at this size.",
    "not_isotropic": "The theorem is for noise of equal variance in all directions. The exponents "
    "are those of the effective dimension and signal that a fit of this size sees.",
    "not_separable": "No hyperplane through the origin separates the clean points, so the least "
    "possible error is unknown and there is no verdict. For an intercept, add a constant "
    "coordinate to `x`.",
    "overlap_unmeasured": "This profile does not say how far real classes overlap, so the errors "
    "may be several times those forecast. Summarise the data again, or fit the model and give it "
    "too.",
    "repeats_without_fit": "{repeats} of the drawn datasets had no unique fit, as trained or with "
    "a recommended repair. The means leave them out, and so may be biased.",
    "gaussian_stand_in": "The rows were drawn from Gaussian classes that share the profile's "
    "fitted spectrum. `theory` is the forecast for those. The profile's own forecast also allows "
    "for the classes' different spreads.",
}


def caveat(code: str, **values: object) -> Caveat:
    return Caveat(code, TEXTS[code].format_map(values))


def caveats(**conditions: object) -> list[Caveat]:
    """The warnings, named by their codes, whose conditions hold."""
    return [Caveat(code, TEXTS[code]) for code, holds in conditions.items() if holds]
