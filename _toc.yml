format: jb-book
root: book/index
parts:
  - caption: 4 · Linear classification
    chapters:
      - file: book/ch04/overview
        sections:
          - file: book/ch04/discriminants
          - file: book/ch04/convex_hulls
          - file: book/ch04/least_squares
          - file: book/ch04/fisher
          - file: book/ch04/generative
          - file: book/ch04/class_densities
          - file: book/ch04/logistic
          - file: book/ch04/multiclass_logistic
          - file: book/ch04/probit
          - file: book/ch04/canonical_links
          - file: book/ch04/laplace
          - file: book/ch04/bayesian_logistic
  - caption: 14 · Combining models
    chapters:
      - file: book/ch14/model_averaging
        sections:
          - file: book/ch14/ex01_model_averaging
      - file: book/ch14/committees
        sections:
          - file: book/ch14/ex02_uncorrelated_errors
          - file: book/ch14/ex03_committee_bound
          - file: book/ch14/ex04_convex_errors
          - file: book/ch14/ex05_weighted_committees
      - file: book/ch14/boosting
        sections:
          - file: book/ch14/ex06_adaboost_coefficient
          - file: book/ch14/ex07_exponential_error
          - file: book/ch14/ex08_no_likelihood
          - file: book/ch14/ex09_residual_boosting
      - file: book/ch14/trees
        sections:
          - file: book/ch14/ex10_leaf_mean
          - file: book/ch14/ex11_tree_impurity
      - file: book/ch14/conditional_mixtures
        sections:
          - file: book/ch14/ex12_vector_targets
          - file: book/ch14/ex13_complete_data_likelihood
          - file: book/ch14/ex14_mixing_coefficients
          - file: book/ch14/ex15_conditional_mean
          - file: book/ch14/ex16_softmax_mixtures
          - file: book/ch14/ex17_hierarchical_mixtures
  - caption: Real data
    chapters:
      - file: book/cases/penguin_bills
      - file: book/cases/ensembles
      - file: book/cases/election
  - caption: Reference
    chapters:
      - file: book/reference/your_own_algebra
      - file: book/reference/numbers
      - file: book/reference/problems
      - file: book/reference/proved
      - file: book/reference/corrections
      - file: book/reference/notation
      - file: book/reference/library
