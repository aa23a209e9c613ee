"""The report's page: findings in sentences, figures, tables and methods."""
