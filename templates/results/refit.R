{% autoescape off %}# Fits the mixed model of the results page. Run it in this folder: Rscript refit.R
library(lme4)

answers <- read.csv("answers.csv", fileEncoding = "UTF-8-BOM", colClasses = "character", check.names = FALSE,
                    na.strings = character())
answers[] <- lapply(answers, function(cells) sub("^'(?='*[-=+@])", "", cells, perl = TRUE))
answers$correct <- as.integer(answers$correct)
{% if subject %}
# The orders of the same texts are one article to the model.
answers$article <- {{ subject }}
{% endif %}
# The first level is the baseline. An empty or masked answer is missing.
{% for name, levels in factors %}answers[[{{ name }}]] <- factor(answers[[{{ name }}]], levels = c({{ levels }}))
{% endfor %}{% if slopes %}
# (1 | group:term) is the term's random slope: each level departs from the group's intercept, with one variance for
# all levels. The slope's standard deviation, as the page gives it, is sqrt(2) times the one printed here.{% endif %}
model <- glmer({{ formula }},
               answers, binomial, control = glmerControl(optimizer = "bobyqa"))
fit <- summary(model)
estimate <- fit$coefficients[, "Estimate"]
se <- fit$coefficients[, "Std. Error"]
{% if freedom is None %}half <- qnorm(0.975) * se
{% else %}
# Student's t. Its degrees of freedom are the articles or the participants, less the coefficients that do not vary
# within them, whichever leaves fewer.
freedom <- {{ freedom }}
fit$coefficients[, 4] <- 2 * pt(-abs(estimate / se), freedom)
colnames(fit$coefficients)[3:4] <- c("t value", "Pr(>|t|)")
half <- qt(0.975, freedom) * se
{% endif %}
print(fit, correlation = FALSE)
print(exp(cbind(odds_ratio = estimate, "2.5 %" = estimate - half, "97.5 %" = estimate + half)))
{% endautoescape %}
