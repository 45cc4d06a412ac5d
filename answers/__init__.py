"""Questions to answers: findings, stories, figures, bills, who may see what, and the English."""
