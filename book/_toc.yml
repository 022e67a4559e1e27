format: jb-book
root: index
parts:
  - caption: Introduction
    chapters:
      - file: chapters/00-what-is-learning
  - caption: "Part I. Linear models"
    chapters:
      - file: chapters/01-linear-regression
      - file: chapters/02-regularization
      - file: chapters/03-feature-selection
  - caption: "Part II. Training"
    chapters:
      - file: chapters/04-minimization
      - file: chapters/05-gradient-descent
      - file: chapters/06-training-linear-regression
      - file: chapters/07-training-with-l1
  - caption: "Part III. Classification"
    chapters:
      - file: chapters/08-linear-classifiers
      - file: chapters/09-separability
      - file: chapters/10-surrogate-losses
      - file: chapters/11-probabilistic-classification
      - file: chapters/12-multiclass
  - caption: "Part IV. Ensembles"
    chapters:
      - file: chapters/13-decision-trees
      - file: chapters/14-stacking
      - file: chapters/15-bagging-and-forests
      - file: chapters/16-adaboost
      - file: chapters/17-gradient-boosting
      - file: chapters/18-xgboost
      - file: chapters/19-classic-or-neural
  - caption: "Part V. In practice"
    chapters:
      - file: chapters/20-evaluating-classifiers
      - file: chapters/21-preparing-features
      - file: chapters/22-case-study
  - caption: Appendices
    chapters:
      - file: appendices/notation
      - file: appendices/maths
      - file: appendices/glossary
      - file: appendices/datasets
      - file: appendices/bibliography
      - file: appendices/api
      - file: appendices/about
  - caption: Guide
    chapters:
      - file: guide/students
      - file: guide/instructors
      - file: guide/publishing
      - file: guide/grading
      - file: guide/marks
      - file: guide/deadlines
      - file: guide/platforms
      - file: guide/term
      - file: guide/grader
      - file: guide/assignments
      - file: guide/errata
      - file: guide/architecture
      - file: guide/speed
      - file: guide/limits
