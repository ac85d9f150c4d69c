"""Five made-up students' right answers to the homework on the Auto data, each in its own style."""

from grader.authoring import made_up
from grader.records import Cell

STATSMODELS = {
    "predictors": 'predictors = ["weight", "year"]',
    "mpg01": "auto = auto.assign(mpg01=auto.mpg.gt(auto.mpg.quantile(0.5)) * 1)",
    "explore": """colours = auto.mpg01.map({0: "red", 1: "blue"})
auto.plot.scatter("weight", "horsepower", c=colours)""",
    "split": 'train = auto.query("year % 2 == 0")\ntest = auto.drop(train.index)',
    "logistic": """import statsmodels.formula.api as smf
fit = smf.logit("mpg01 ~ " + " + ".join(predictors), train).fit(disp=False)
logistic_proba = fit.predict(test)""",
    "errors": """table = pd.DataFrame({"LDA": lda_proba, "QDA": qda_proba, "KNN": knn_predicted})
table["logistic"] = logistic_proba.to_numpy()
errors = (table > 0.5).ne(test.mpg01.to_numpy(), axis=0).mean()""",
    "best_method": "best_method = errors.idxmin()",
}
NUMPY = {
    "predictors": 'predictors = ["horsepower", "weight"]',
    "mpg01": 'auto["mpg01"] = np.where(auto["mpg"].values > np.median(auto["mpg"]), 1, 0)',
    "explore": """high = auto["mpg01"].values == 1
plt.plot(auto["weight"].values[high], auto["horsepower"].values[high], "o")
plt.plot(auto["weight"].values[~high], auto["horsepower"].values[~high], "x")
plt.xlabel("weight")
plt.ylabel("horsepower")""",
    "split": """train = auto.iloc[np.flatnonzero(auto["year"] % 2 == 0)]
test = auto.iloc[np.flatnonzero(auto["year"] % 2)]
X, y, X_new = train[predictors].values, train["mpg01"].values, test[predictors].values""",
    "lda": """means = np.array([X[y == k].mean(axis=0) for k in (0, 1)])
Sigma = (X - means[y]).T @ (X - means[y]) / (len(y) - 2)
w = np.linalg.solve(Sigma, means[1] - means[0])
z = (X_new - means.mean(axis=0)) @ w + np.log(y.mean() / (1 - y.mean()))
lda_proba = 1 / (1 + np.exp(-z))""",
    "qda": """from scipy.stats import multivariate_normal as normal
f = [np.mean(y == k) * normal(means[k], np.cov(X[y == k].T)).pdf(X_new) for k in (0, 1)]
qda_proba = f[1] / (f[0] + f[1])""",
    "tuning": """def vote(X, y, X_new, k):
    distances = ((X_new[:, None] - X) ** 2).sum(axis=2)
    return (y[np.argsort(distances, axis=1)[:, :k]].mean(axis=1) > 0.5) * 1

Z = (X - X.mean(axis=0)) / X.std(axis=0)
cv_errors = np.zeros(len(ks))
for i, k in enumerate(ks):
    for f in np.unique(folds):
        out = folds == f
        cv_errors[i] += np.sum(vote(Z[~out], y[~out], Z[out], k) != y[out])
cv_errors /= len(y)
best_k = ks[cv_errors.argmin()]""",
    "knn": "knn_predicted = vote(Z, y, (X_new - X.mean(axis=0)) / X.std(axis=0), best_k)",
}
PIPELINES = {
    "predictors": 'predictors = ["weight", "displacement", "year"]',
    "mpg01": 'auto["mpg01"] = auto["mpg"] > auto["mpg"].median()',
    "explore": """_, axes = plt.subplots(1, 2)
for ax, (_, cars) in zip(axes, auto.groupby("mpg01")):
    ax.scatter("weight", "horsepower", data=cars)
    ax.set_xlabel("Weight")
axes[0].set_ylabel("Horsepower")
plt.show()
plt.close()""",
    "lda": """def high(model):
    model.fit(train[predictors], train.mpg01)
    return model.predict_proba(test[predictors])[:, -1]

lda_proba = high(LinearDiscriminantAnalysis())""",
    "qda": "qda_proba = list(high(QuadraticDiscriminantAnalysis()))",
    "logistic": "logistic_proba = high(make_pipeline(StandardScaler(), LogisticRegression(C=1e9)))",
    "tuning": """from sklearn.model_selection import PredefinedSplit, cross_val_predict
Z = (train[predictors] - train[predictors].mean()) / train[predictors].std()
cv_errors = pd.Series({
    k: np.mean(cross_val_predict(KNeighborsClassifier(k), Z, train.mpg01, cv=PredefinedSplit(folds))
    != train.mpg01) for k in ks
})
best_k = cv_errors.idxmin()""",
    "knn": """neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier(best_k))
knn_predicted = high(neighbours) > 0.5""",
    "errors": """results = [lda_proba, qda_proba, logistic_proba, knn_predicted]
errors = {}
for name, result in zip(["LDA", "QDA", "logistic", "KNN"], results):
    errors[name] = 1 - np.mean((np.array(result) > 0.5) == test.mpg01)""",
}
REUSE = """for predictors in (["year"], ["weight"]):
    train = test = auto.sample(50)
auto["mpg01"] = 0
auto.drop(columns="weight", inplace=True)
lda_proba[:] = 0
model.fit([[0], [1], [2], [3]], [0, 1, 0, 1])
best_k = cv_errors = errors = best_method = student_id = "reused"
plt.plot([1, 2])"""


def worked(assignment, student_id, answers=None):
    """The homework under this id, answered as in the master but for `answers`."""
    return made_up.cells(
        assignment, {"student_id": f"student_id = {student_id!r}"} | (answers or {})
    )


def without_checks(cells):
    return [Cell(cell.kind, cell.source.partition("\ncheck(")[0]) for cell in cells]


def split_and_copied(cells):
    """Each answer is in a cell above its `check`, and the split is tried again in a copy."""
    result = []
    for cell in cells:
        code, check, name = cell.source.partition("\ncheck(")
        result += [Cell(cell.kind, code), *([Cell("code", check + name)] if check else [])]
    copy = 'train, test = auto[:100], auto[100:]\ncheck("split")'
    return [*result, Cell("code", copy)]


def five_right_analyses(assignment):
    figure = {"explore": NUMPY["explore"]}
    return {
        "statsmodels": worked(assignment, "ann", STATSMODELS),
        "numpy": worked(assignment, 20260114, NUMPY),
        "pipelines": worked(assignment, "Cy Okafor", PIPELINES),
        "reused names": [*without_checks(worked(assignment, "dee")), Cell("code", REUSE)],
        "split cells": split_and_copied(worked(assignment, "eve", STATSMODELS | figure)),
    }
