template:
  bootstrap: 5

reference:
  - title: Fit
    contents: [pcr, ridge, pca, moments]
  - title: Use a fit
    contents:
      - coef.pcridge_pcr
      - coef.pcridge_ridge
      - summary.pcridge_pcr
      - summary.pcridge_ridge
      - per_response
      - pcr_glm
      - survival_curves
      - intervals
      - inference
      - outlier_distances
      - scores
      - var.jack
      - drop_data
  - title: Diagnose, validate and choose
    contents:
      [resampling, collinearity, compare_models, assess, RMSEP, selectNcomp, fold_errors, crossval, cvsegments]
  - title: Plot
    contents: [validationplot, plot.pcridge_pcr, scoreplot, plot.pcridge_ridge]
  - title: Work with other packages
    contents: [tidiers, autoplots, caret_pcr, pcr_reg]
  - title: Data and options
    contents: [crime, pcridge-package]

articles:
  - title: Manual
    navbar: ~
    contents: [pcridge, calibration, high-dimensions, from-pls-and-glmnet, large-data, methods]
