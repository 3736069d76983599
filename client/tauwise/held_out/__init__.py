"""Each training row's scores as if the row were new."""
