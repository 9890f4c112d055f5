{% autoescape off %}# Fits the mixed model of the results page. Run it in this folder: Rscript refit.R
library(lme4)

answers <- read.csv("answers.csv", fileEncoding = "UTF-8-BOM", colClasses = "character", check.names = FALSE)
answers[] <- lapply(answers, function(cells) sub("^'(?='*[-=+@])", "", cells, perl = TRUE))
answers$correct <- as.integer(answers$correct)
{% if finishers %}answers <- answers[answers$status != "unfinished", ]
{% endif %}{% if pairs %}# Both orders of a pair share an intercept.
answers$article <- ifelse(answers$source == "human", answers$second_article, answers$article)
{% endif %}
# The first level is the baseline. An empty or masked answer is missing.
terms <- character()
{% for name, levels in factors %}answers[[{{ name }}]] <- factor(answers[[{{ name }}]], levels = c({{ levels }}))
terms <- c(terms, {{ name }})
{% endfor %}
random <- c("(1 | article)"{% if crossed %}, "(1 | participant)"{% endif %})
formula <- reformulate(c(sprintf("`%s`", terms), random), "correct")
model <- glmer(formula, answers, binomial, control = glmerControl(optimizer = "bobyqa"))
print(summary(model), correlation = FALSE)
print(exp(cbind(odds_ratio = fixef(model), confint(model, parm = "beta_", method = "Wald"))))
{% endautoescape %}
