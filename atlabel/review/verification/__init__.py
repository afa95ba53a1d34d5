"""Has people check a model's answers on a blind sample, and corrects its rates."""
