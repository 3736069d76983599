"""Each training row's score as if the row were new, from one fit of a linear model."""
