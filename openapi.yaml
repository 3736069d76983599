openapi: 3.1.0
info:
  title: tauwise
  version: 0.1.0
  description: |-
    Given only a dataset's statistics, tauwise forecasts a linear classifier's parameters and class errors, and recommends the threshold or margin ratio τ that repairs them. Start with `POST /v1/recommend`.

    Errors are fractions from 0 to 1. A value that is undefined or overflows is null. A request with no answer gets an RFC 9457 problem document, with a stable `code` and the `field` at fault.
  license:
    name: MIT
    identifier: MIT
paths:
  /v1/profiles:
    post:
      operationId: post_v1_profiles
      tags:
      - Recommendations
      summary: Summarise a file into a profile
      description: |-
        The body is the file itself, in CSV, TSV, Parquet or NPZ:
        `curl --data-binary @data.csv 'http://127.0.0.1:8000/v1/profiles?label=y'`.
        It may also be a form with one file, whose other fields can stand in for the query's
        parameters: `curl -F file=@data.csv -F label=y http://127.0.0.1:8000/v1/profiles`.
        Send the answer as the `dataset` of another route. With 3 to 20 labels it is a
        profile for `/v1/multiclass`.

        A column that looks like a row number or an id is left out, and the `Tauwise-Notes`
        header, a JSON list of sentences, says so. The file may be as large as
        TAUWISE_MAX_UPLOAD_MIB and hold 25,000,000 values. It is deleted once read.
      parameters:
      - name: label
        in: query
        required: true
        schema:
          maxLength: 1000
          type: string
        description: The name of the label column; in an NPZ file, of the array of labels.
        example: y
      - name: exclude
        in: query
        required: false
        schema:
          anyOf:
          - maxLength: 10000
            type: string
          - type: 'null'
          default: null
        description: Columns to leave out, separated by commas. Put a name that has a comma in double
          quotes.
      - name: keep
        in: query
        required: false
        schema:
          anyOf:
          - maxLength: 10000
            type: string
          - type: 'null'
          default: null
        description: Columns to use as features although they look like row numbers or ids, written likewise.
      - name: standardize
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Scale each column to variance 1, if the model will be trained on standardised features.
      - name: encoding
        in: query
        required: false
        schema:
          default: utf-8
          maxLength: 40
          pattern: ^[\w-]+$
          type: string
        description: The encoding of a text file.
      - name: decimal_comma
        in: query
        required: false
        schema:
          default: false
          type: boolean
        description: Whether the comma in a value such as 1,234 marks decimals. Needed only where unclear.
      responses:
        '200':
          description: Summarise a file into a profile
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ProfileInput'
                - $ref: '#/components/schemas/MulticlassProfileInput'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
      security:
      - {}
      - key: []
  /v1/profiles/columns:
    post:
      operationId: post_v1_profiles_columns
      tags:
      - Recommendations
      summary: List a file's columns
      description: |-
        For letting a person pick the `label`. The body is the file, as for `/v1/profiles`.
        Only its header is read, and it is then deleted.
      parameters:
      - name: encoding
        in: query
        required: false
        schema:
          default: utf-8
          maxLength: 40
          pattern: ^[\w-]+$
          type: string
        description: The encoding of a text file.
      responses:
        '200':
          description: List a file's columns
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FileColumns'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
      security:
      - {}
      - key: []
  /v1/recommend:
    post:
      operationId: post_v1_recommend
      tags:
      - Recommendations
      summary: Forecast class errors, and recommend a threshold and τ
      description: |-
        Forecasts what training will give: the model's parameters, its scores on new data and its
        class errors. Then recommends two repairs, a threshold and a margin ratio τ, each with its
        own errors. Apply one of them, never both.

        Where no unique fit exists the answer is 422, with the code `not_separable`, `separable`,
        `underdetermined`, `degenerate_fit` or `intercept_undetermined`, and says what to send.
      parameters: []
      responses:
        '200':
          description: Forecast class errors, and recommend a threshold and τ
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recommendation'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecommendRequest'
            examples:
              Only the dataset:
                value:
                  dataset:
                    n: 10000
                    d: 4000
                    pi: 0.15
                    signal: 1.75
              Logistic regression that must find 90% of the minority:
                value:
                  dataset:
                    n: 5000
                    d: 768
                    n_minority: 150
                    auc: 0.97
                  learner:
                    kind: logistic
                    C: 1.0
                  objective:
                    kind: recall
                    at_least: 0.9
              A weighted SVM on a spiked covariance:
                value:
                  dataset:
                    kind: spectrum
                    n: 2000
                    pi: 0.1
                    components:
                    - variance: 25.0
                      dimensions: 10
                      signal: 3.0
                    - variance: 1.0
                      dimensions: 490
                      signal: 1.2
                  learner:
                    kind: hinge
                    C: 0.01
                    class_weight: balanced
      security:
      - {}
      - key: []
    get:
      operationId: get_v1_recommend
      tags:
      - Recommendations
      summary: The same, from a query string
      description: The answer of `POST`, for an isotropic dataset and the balanced error.
      parameters:
      - name: n
        in: query
        required: false
        schema:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
        description: Training rows of both classes together. Give `n` and `d`, or `delta`.
        example: 10000
      - name: d
        in: query
        required: false
        schema:
          anyOf:
          - maximum: 1000000000.0
            minimum: 1
            type: number
          - type: 'null'
          default: null
        description: The number of features.
        example: 4000
      - name: delta
        in: query
        required: false
        schema:
          anyOf:
          - maximum: 1000000000000.0
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
        description: n/d, in place of `n` and `d`; only for a learner with no `C`.
      - name: pi
        in: query
        required: false
        schema:
          anyOf:
          - maximum: 0.5
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
        description: The minority's share of the training rows. Give this or `n_minority`.
        example: 0.15
      - name: n_minority
        in: query
        required: false
        schema:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
        description: Training rows of the minority class.
      - name: signal
        in: query
        required: false
        schema:
          anyOf:
          - maximum: 100
            minimum: 0
            type: number
          - type: 'null'
          default: null
        description: Half the distance between the class means, in noise standard deviations.
        example: 1.75
      - name: auc
        in: query
        required: false
        schema:
          anyOf:
          - exclusiveMaximum: 1
            minimum: 0.5
            type: number
          - type: 'null'
          default: null
        description: In place of `signal`, the area under the ideal classifier's ROC curve.
      - name: learner
        in: query
        required: false
        schema:
          default: auto
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          type: string
        description: The loss.
      - name: C
        in: query
        required: false
        schema:
          anyOf:
          - maximum: 1.0e+18
            minimum: 1.0e-18
            type: number
          - const: inf
            type: string
          - type: 'null'
          default: null
        description: As in scikit-learn; `inf` for no penalty. The four losses require it.
      - name: tau
        in: query
        required: false
        schema:
          default: 1.0
          maximum: 1000.0
          minimum: 0.001
          type: number
        description: The margin ratio that the model is trained with.
      responses:
        '200':
          description: The same, from a query string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recommendation'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      security:
      - {}
      - key: []
  /v1/recommend/batch:
    post:
      operationId: post_v1_recommend_batch
      tags:
      - Recommendations
      summary: Up to 10,000 recommendations at once
      description: |-
        Each result is the answer of `POST /v1/recommend`, or `{problem}` where that request
        is invalid or has no answer. Batches are not cached.
      parameters:
      - name: Prefer
        in: header
        description: '`respond-async` makes a job of the request, whose result is the JSON answer.'
        schema:
          type: string
          examples:
          - respond-async
      responses:
        '200':
          description: Up to 10,000 recommendations at once
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchAnswer'
        '202':
          description: A job has been made. Follow `Location` until it has a `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                allOf:
                - $ref: '#/components/schemas/Job'
                - properties:
                    result:
                      anyOf:
                      - $ref: '#/components/schemas/BatchAnswer'
                      - type: 'null'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            examples:
              Two sample sizes:
                value:
                  requests:
                  - dataset:
                      n: 1000
                      d: 500
                      pi: 0.1
                      signal: 2.0
                  - dataset:
                      n: 4000
                      d: 500
                      pi: 0.1
                      signal: 2.0
      security:
      - {}
      - key: []
  /v1/tune:
    post:
      operationId: post_v1_tune
      tags:
      - Recommendations
      summary: Choose C and the class weight
      description: |-
        Forecasts every pair on a grid of C and class weights, each at its own recommended
        threshold, and gives the answer of `/v1/recommend` for the best. Ties go to no weights
        and an ordinary C. Pairs that a real optimiser would fit badly are passed over.
      parameters: []
      responses:
        '200':
          description: Choose C and the class weight
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tuning'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TuneRequest'
            examples:
              Logistic regression on a spiked covariance:
                value:
                  dataset:
                    kind: spectrum
                    n: 1000
                    n_minority: 50
                    components:
                    - variance: 25.0
                      dimensions: 10
                      signal: 3.0
                    - variance: 1.0
                      dimensions: 490
                      signal: 1.2
              An SVM for the best F1:
                value:
                  dataset:
                    n: 2000
                    d: 768
                    pi: 0.05
                    signal: 2.0
                  learner:
                    kind: hinge
                  objective:
                    kind: f1
      security:
      - {}
      - key: []
  /v1/benign-overfitting/classification:
    post:
      operationId: post_v1_benign_overfitting_classification
      tags:
      - Questions
      summary: Tell whether a max-margin classifier overfits noisy labels benignly
      description: |-
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the classifier fits every label. Gives the limit of its leading
        weights, their error, and the most label noise that does no further harm.
      parameters: []
      responses:
        '200':
          description: Tell whether a max-margin classifier overfits noisy labels benignly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClassificationVerdict'
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BenignClassificationRequest'
            examples:
              Four points on which overfitting is malignant:
                value:
                  x:
                  - - 0.05
                    - -0.05
                  - - 0.05
                    - -0.05
                  - - 1
                    - 0
                  - - 0.05
                    - 0.25
                  y:
                  - 1
                  - 1
                  - 1
                  - 1
                  label_noise: 0.05
      security:
      - {}
      - key: []
  /v1/benign-overfitting/regression:
    post:
      operationId: post_v1_benign_overfitting_regression
      tags:
      - Questions
      summary: Tell whether a minimum-norm interpolator overfits benignly
      description: |-
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the predictor fits every label. Gives the limit of its leading
        weights and their risk, beside the best weights and theirs.
      parameters: []
      responses:
        '200':
          description: Tell whether a minimum-norm interpolator overfits benignly
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegressionVerdict'
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BenignRegressionRequest'
            examples:
              A curve, with tails of unequal length:
                value:
                  x:
                  - - 1
                  - - 2
                  - - 3
                  y:
                  - 1
                  - 4
                  - 9
                  tail_norm:
                  - 1
                  - 2
                  - 3
      security:
      - {}
      - key: []
  /v1/calibration:
    post:
      operationId: post_v1_calibration
      tags:
      - Questions
      summary: Forecast miscalibration, and calibrate the score
      description: |-
        Gives the Brier score, calibration error, confidence error and reliability diagram of
        sigmoid(score): as trained, after rebalancing, and after `recalibration`, the slope and
        offset that make the score a probability at the objective's `prevalence`.
      parameters: []
      responses:
        '200':
          description: Forecast miscalibration, and calibrate the score
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Calibration'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecommendRequest'
            examples:
              A max-margin classifier:
                value:
                  dataset:
                    n: 1000
                    d: 500
                    pi: 0.1
                    signal: 1.0
              Trained on even classes, deployed at 20%:
                value:
                  dataset:
                    n: 1000
                    d: 300
                    pi: 0.5
                    signal: 1.2
                  learner:
                    kind: logistic
                    C: 1.0
                  objective:
                    prevalence: 0.2
      security:
      - {}
      - key: []
  /v1/high-imbalance:
    post:
      operationId: post_v1_high_imbalance
      tags:
      - Questions
      summary: Tell whether margin rebalancing is needless, crucial or hopeless
      description: |-
        The phase of the max-margin classifier as the minority's share vanishes, with the
        range of τ that makes both errors vanish (theorem 1.3 of Lyu, Zhou and Zhong).

        Input outside the theorem's assumptions gets the warning `outside_assumptions`. So does
        a dataset that is not separable, or whose errors at its size are far from the limits.
      parameters: []
      responses:
        '200':
          description: Tell whether margin rebalancing is needless, crucial or hopeless
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HighImbalance'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/HighImbalanceRequest'
            examples:
              Exponents:
                value:
                  a: 0.5
                  b: 0.3
                  c: 0.1
              A dataset:
                value:
                  dataset:
                    n: 20000
                    d: 10000
                    n_minority: 100
                    signal: 5
      security:
      - {}
      - key: []
  /v1/logits:
    post:
      operationId: post_v1_logits
      tags:
      - Questions
      summary: Forecast the distributions of training and test scores
      description: |-
        On new data each class's scores are Gaussian. Training pushes its own rows toward their
        margin, which is what overfitting looks like. This gives both distributions, the map
        between them, the share of support vectors and the training errors.

        Send a fitted model's training scores as `observed` to see whether the theory
        describes it.
      parameters: []
      responses:
        '200':
          description: Forecast the distributions of training and test scores
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Logits'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LogitsRequest'
            examples:
              Figure 1 of Lyu, Zhou and Zhong:
                value:
                  dataset:
                    n: 10000
                    d: 4000
                    pi: 0.15
                    signal: 1.75
              With a sample of a model's training scores:
                value:
                  dataset:
                    n: 1000
                    d: 200
                    pi: 0.2
                    signal: 1.0
                  learner:
                    kind: logistic
                    C: 0.1
                  observed:
                    minority:
                    - -0.6
                    - 0.7
                    - 1.4
                    - 2.9
                    majority:
                    - -7.1
                    - -4.3
                    - -1.8
      security:
      - {}
      - key: []
  /v1/multiclass:
    post:
      operationId: post_v1_multiclass
      tags:
      - Questions
      summary: Forecast the errors of K classes, and recommend intercept shifts
      description: |-
        For 2 to 20 classes: the class errors and confusion matrix that training will give, the
        intercept shifts with the least balanced error, and the joint training and test logits
        of a pair of classes.

        Where the equations cannot be solved the answer is 422, with the code `not_converged`.
      parameters: []
      responses:
        '200':
          description: Forecast the errors of K classes, and recommend intercept shifts
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MulticlassForecast'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MulticlassRequest'
            examples:
              Three classes with orthogonal means:
                value:
                  counts:
                  - 500
                  - 150
                  - 40
                  d: 300
                  gram:
                  - - 6
                    - 0
                    - 0
                  - - 0
                    - 6
                    - 0
                  - - 0
                    - 0
                    - 6
                  C: 1.0
      security:
      - {}
      - key: []
  /v1/plan:
    post:
      operationId: post_v1_plan
      tags:
      - Questions
      summary: Find how many rows a target error takes
      description: |-
        Gives the least training set whose error at the recommended threshold reaches
        `target`, or says that none does and gives the floor. Also the learning curve, and
        what 100 more rows of either class would buy. The learner, C included, stays as sent.
      parameters: []
      responses:
        '200':
          description: Find how many rows a target error takes
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PlanRequest'
            examples:
              A balanced error of 10%:
                value:
                  dataset:
                    n: 1000
                    d: 768
                    n_minority: 50
                    signal: 1.5
                  learner:
                    kind: logistic
                    C: 0.001
                  target:
                    balanced_error: 0.1
              90% recall at 5% false positives, by labelling minority rows:
                value:
                  dataset:
                    n: 5000
                    d: 768
                    n_minority: 30
                    signal: 2.0
                  learner:
                    kind: logistic
                    C: 0.01
                  target:
                    minority: 0.1
                    majority: 0.05
                  grow: minority
      security:
      - {}
      - key: []
  /v1/sweep:
    post:
      operationId: post_v1_sweep
      tags:
      - Questions
      summary: Forecast along one or two inputs
      description: |-
        Gives the forecasts of `/v1/recommend` as columns, for up to 100,000 points, with the
        boundary at which the rows stop being separable. A point with no fit is marked in
        `status` and does not spoil the rest. Ask with `Accept: text/csv` for a row per point.
      parameters:
      - name: Prefer
        in: header
        description: '`respond-async` makes a job of the request, whose result is the JSON answer.'
        schema:
          type: string
          examples:
          - respond-async
      responses:
        '200':
          description: Forecast along one or two inputs
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
            text/csv: {}
            image/svg+xml: {}
            image/png: {}
            application/vnd.vegalite.v6+json: {}
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '202':
          description: A job has been made. Follow `Location` until it has a `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                allOf:
                - $ref: '#/components/schemas/Job'
                - properties:
                    result:
                      anyOf:
                      - $ref: '#/components/schemas/Sweep'
                      - type: 'null'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SweepRequest'
            examples:
              Errors against the minority's share:
                value:
                  dataset:
                    delta: 0.5
                    pi: 0.1
                    signal: 1.5
                  vary:
                  - input: pi
                    start: 0.01
                    stop: 0.5
                    points: 50
              Logistic regression over n and C:
                value:
                  dataset:
                    n: 2000
                    d: 500
                    pi: 0.1
                    signal: 1.2
                  learner:
                    kind: logistic
                    C: 1.0
                  vary:
                  - input: n
                    start: 200
                    stop: 20000
                    points: 20
                    scale: log
                  - input: C
                    values:
                    - 0.001
                    - 0.01
                    - 0.1
                    - 1.0
                    scale: log
      security:
      - {}
      - key: []
  /v1/jobs/{id}:
    get:
      operationId: get_v1_jobs_id
      tags:
      - Jobs
      summary: A job's status, progress and result
      description: Only the key that made a job sees it. By default it is kept for an hour.
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: A job's status, progress and result
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      security:
      - {}
      - key: []
    delete:
      operationId: delete_v1_jobs_id
      tags:
      - Jobs
      summary: Cancel a job
      description: Its running parts stop within a second. A job that has ended stays as it is.
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Cancel a job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      security:
      - {}
      - key: []
  /v1/simulations:
    post:
      operationId: post_v1_simulations
      tags:
      - Jobs
      summary: Check a forecast by experiment
      description: |-
        Starts a job that draws Gaussian datasets of the requested size and really fits the
        learner to each, with its τ, class weights and offsets. The result has the means and
        their standard errors beside the theory, as trained and with each recommended repair.
        For a profile, the rows are drawn from its fitted spectrum.

        A job that would need too much memory or time is refused with `job_too_large`.
      parameters: []
      responses:
        '202':
          description: A job has been made. Follow `Location` until it has a `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                allOf:
                - $ref: '#/components/schemas/Job'
                - properties:
                    result:
                      anyOf:
                      - $ref: '#/components/schemas/Simulation'
                      - type: 'null'
        '422':
          $ref: '#/components/responses/Problem422'
        4XX:
          $ref: '#/components/responses/Problem4XX'
        '503':
          $ref: '#/components/responses/Problem503'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SimulationRequest'
            examples:
              Twenty hard-margin fits:
                value:
                  dataset:
                    n: 400
                    d: 200
                    pi: 0.15
                    signal: 1.75
                  repeats: 20
                  seed: 1
      security:
      - {}
      - key: []
  /healthz:
    get:
      operationId: get_healthz
      tags:
      - Operations
      summary: Liveness
      description: Answers as long as the process does, whatever its load.
      parameters: []
      responses:
        '200':
          description: Liveness
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /metrics:
    get:
      operationId: get_metrics
      tags:
      - Operations
      summary: Prometheus metrics
      description: Summed over all of this server's workers. It needs no key.
      parameters: []
      responses:
        '200':
          description: Prometheus metrics
          content:
            text/plain: {}
  /readyz:
    get:
      operationId: get_readyz
      tags:
      - Operations
      summary: Readiness
      description: Answers 200 once the solver is loaded, and says whether Redis is there.
      parameters: []
      responses:
        '200':
          description: Readiness
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
components:
  schemas:
    Axis:
      description: One input, and the values that it takes.
      properties:
        input:
          enum:
          - pi
          - n
          - n_minority
          - d
          - delta
          - signal
          - tau
          - C
          type: string
        values:
          items:
            type: number
          type: array
        scale:
          default: linear
          description: How to draw it.
          enum:
          - linear
          - log
          type: string
      required:
      - input
      - values
      - scale
      title: Axis
      type: object
    AxisInput:
      additionalProperties: false
      description: 'One input to vary: over `values`, or from `start` to `stop`.'
      properties:
        input:
          description: |-
            `delta` is n/d, and varies n. For a spectrum or a profile, `signal` is the Mahalanobis
            signal, and it and `d` scale every component alike.
          enum:
          - pi
          - n
          - n_minority
          - d
          - delta
          - signal
          - tau
          - C
          type: string
        values:
          anyOf:
          - items:
              type: number
            maxItems: 100000
            minItems: 1
            type: array
          - type: 'null'
          default: null
        start:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        stop:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: It is included.
        points:
          default: 50
          description: How many values from `start` to `stop`.
          maximum: 100000
          minimum: 2
          type: integer
        scale:
          default: linear
          description: How those values are spaced.
          enum:
          - linear
          - log
          type: string
      required:
      - input
      title: AxisInput
      type: object
    BalancedErrorObjective:
      additionalProperties: false
      description: The least mean of the two class errors.
      properties:
        prevalence:
          anyOf:
          - maximum: 0.999999999
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share in deployment. The default is its share in training.
        kind:
          const: balanced_error
          default: balanced_error
          type: string
      title: BalancedErrorObjective
      type: object
    BatchAnswer:
      description: One result for each request.
      properties:
        results:
          description: In the order of the requests.
          items:
            anyOf:
            - $ref: '#/components/schemas/Recommendation'
            - $ref: '#/components/schemas/Unanswered'
          type: array
      required:
      - results
      title: BatchAnswer
      type: object
    BatchRequest:
      additionalProperties: false
      description: Independent requests.
      properties:
        requests:
          description: Bodies of `POST /v1/recommend`.
          items:
            additionalProperties: false
            description: A learner trained on a dataset and judged by an objective.
            properties:
              dataset:
                description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
                oneOf:
                - $ref: '#/components/schemas/IsotropicInput'
                - $ref: '#/components/schemas/SpectrumInput'
                - $ref: '#/components/schemas/ProfileInput'
              learner:
                anyOf:
                - $ref: '#/components/schemas/LearnerInput'
                - type: 'null'
                default: null
                description: How the model is trained. The default is `auto`; a profile needs an explicit
                  learner.
              objective:
                anyOf:
                - oneOf:
                  - $ref: '#/components/schemas/BalancedErrorObjective'
                  - $ref: '#/components/schemas/CostObjective'
                  - $ref: '#/components/schemas/RecallObjective'
                  - $ref: '#/components/schemas/FalsePositiveRateObjective'
                  - $ref: '#/components/schemas/F1Objective'
                - type: 'null'
                default: null
                description: What the recommendation should achieve. The default is the least balanced
                  error.
            required:
            - dataset
            title: RecommendRequest
            type: object
          maxItems: 10000
          type: array
      required:
      - requests
      title: BatchRequest
      type: object
    BenignClassificationRequest:
      additionalProperties: false
      description: Points with their clean labels, each +1 or −1.
      properties:
        x:
          description: |-
            Each point's leading coordinates, 50,000 numbers at most.
            For an intercept, add a constant one.
          items:
            items:
              maximum: 1000000000000.0
              minimum: -1000000000000.0
              type: number
            maxItems: 50
            minItems: 1
            type: array
          maxItems: 5000
          minItems: 1
          type: array
        y:
          description: Each point's label.
          items:
            maximum: 1000000000000.0
            minimum: -1000000000000.0
            type: number
          maxItems: 5000
          minItems: 1
          type: array
        tail_norm:
          anyOf:
          - oneOf:
            - maximum: 1000000000.0
              minimum: 1.0e-09
              type: number
            - items:
                maximum: 1000000000.0
                minimum: 1.0e-09
                type: number
              maxItems: 5000
              minItems: 1
              type: array
          - type: 'null'
          default: null
          description: The length of each point's remaining coordinates, or one for all. The default is
            1.
        weight:
          anyOf:
          - oneOf:
            - maximum: 1000000000000.0
              minimum: 0
              type: number
            - items:
                maximum: 1000000000000.0
                minimum: 0
                type: number
              maxItems: 5000
              minItems: 1
              type: array
          - type: 'null'
          default: null
          description: How likely each point is, in any unit. With one number or none they are equally
            likely.
        m:
          anyOf:
          - maximum: 1000000000000.0
            minimum: 1
            type: number
          - type: 'null'
          default: null
          description: The number of training rows. By default the answer is the limit of many.
        label_noise:
          description: The probability that a label is flipped.
          exclusiveMaximum: 0.5
          minimum: 0
          type: number
      required:
      - x
      - y
      - label_noise
      title: BenignClassificationRequest
      type: object
    BenignRegressionRequest:
      additionalProperties: false
      description: Points with their labels. For label noise, repeat a point with each label that it takes.
      properties:
        x:
          description: |-
            Each point's leading coordinates, 50,000 numbers at most.
            For an intercept, add a constant one.
          items:
            items:
              maximum: 1000000000000.0
              minimum: -1000000000000.0
              type: number
            maxItems: 50
            minItems: 1
            type: array
          maxItems: 5000
          minItems: 1
          type: array
        y:
          description: Each point's label.
          items:
            maximum: 1000000000000.0
            minimum: -1000000000000.0
            type: number
          maxItems: 5000
          minItems: 1
          type: array
        tail_norm:
          anyOf:
          - oneOf:
            - maximum: 1000000000.0
              minimum: 1.0e-09
              type: number
            - items:
                maximum: 1000000000.0
                minimum: 1.0e-09
                type: number
              maxItems: 5000
              minItems: 1
              type: array
          - type: 'null'
          default: null
          description: The length of each point's remaining coordinates, or one for all. The default is
            1.
        weight:
          anyOf:
          - oneOf:
            - maximum: 1000000000000.0
              minimum: 0
              type: number
            - items:
                maximum: 1000000000000.0
                minimum: 0
                type: number
              maxItems: 5000
              minItems: 1
              type: array
          - type: 'null'
          default: null
          description: How likely each point is, in any unit. With one number or none they are equally
            likely.
        m:
          anyOf:
          - maximum: 1000000000000.0
            minimum: 1
            type: number
          - type: 'null'
          default: null
          description: The number of training rows. By default the answer is the limit of many.
        link:
          default: identity
          description: The prediction is link(x·w).
          enum:
          - identity
          - leaky_relu
          - sigmoid
          - tanh
          - exp
          type: string
        loss:
          default: square
          description: 'For an error e: e², |e|, or Huber''s e²/2 that turns linear at `huber_delta`.'
          enum:
          - square
          - absolute
          - huber
          type: string
        negative_slope:
          default: 0.1
          description: For `leaky_relu`, its slope below 0.
          maximum: 1000000.0
          minimum: 1.0e-06
          type: number
        huber_delta:
          default: 1.0
          description: For `huber`, the error at which it turns linear.
          maximum: 1000000000000.0
          minimum: 1.0e-09
          type: number
      required:
      - x
      - y
      title: BenignRegressionRequest
      type: object
    Calibration:
      description: The confidence is sigmoid(score); for `max_margin`, of the score at norm 1.
      properties:
        learner:
          $ref: '#/components/schemas/Learner'
          description: The learner, with every default resolved.
        prevalence:
          description: The minority's share in deployment, at which everything here is measured.
          type: number
        as_trained:
          $ref: '#/components/schemas/Confidence'
        rebalanced:
          $ref: '#/components/schemas/Confidence'
          description: |-
            With the recommended threshold taken from the score. For `max_margin` that is the model
            trained with the best τ. It repairs the decisions, and often harms the probabilities.
        recalibrated:
          $ref: '#/components/schemas/Confidence'
          description: With `recalibration` applied.
        recalibration:
          $ref: '#/components/schemas/Recalibration'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - learner
      - prevalence
      - as_trained
      - rebalanced
      - recalibrated
      - recalibration
      - warnings
      title: Calibration
      type: object
    Caveat:
      description: Something to know before acting on the answer.
      properties:
        code:
          description: A stable name, such as `tau_falls_short`, `few_minority_rows` or `no_signal`.
          type: string
        message:
          description: What it means and what to do.
          type: string
      required:
      - code
      - message
      title: Caveat
      type: object
    ClassWeights:
      additionalProperties: false
      description: The weight of each class's rows in the summed loss. They are not normalised.
      properties:
        minority:
          maximum: 1000000000.0
          minimum: 1.0e-09
          type: number
        majority:
          maximum: 1000000000.0
          minimum: 1.0e-09
          type: number
      required:
      - minority
      - majority
      title: ClassWeights
      type: object
    ClassificationVerdict:
      description: The limit of the max-margin classifier that fits every noisy label.
      properties:
        limit_weights:
          description: Its weights on the leading coordinates, with the margins at ±1; for `m` rows, if
            given.
          items:
            type: number
          type: array
        clean_error:
          description: Their error on clean labels. A point on the boundary counts half, as its tail decides.
          type: number
        error:
          description: Their error on noisy labels.
          type: number
        excess_error:
          anyOf:
          - type: number
          - type: 'null'
          description: '`error` less the least possible, the label noise; null if the points are not separable.'
        benign:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Whether the excess error vanishes as m grows; null if the points are not separable.
        noise_tolerance:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            The label noise up to which overfitting is benign: 0.5 if it always is, and null if the
            points are not separable.
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - limit_weights
      - clean_error
      - error
      - excess_error
      - benign
      - noise_tolerance
      - warnings
      title: ClassificationVerdict
      type: object
    Columns:
      description: |-
        A value for each point, with the last axis varying fastest.

        Where `status` is not `ok` there is no fit, and the forecasts are null. Each forecast has the
        meaning that it has in `/v1/recommend`.
      properties:
        status:
          description: '`ok`, or the code with which `/v1/recommend` would refuse the point.'
          items:
            type: string
          type: array
        regime:
          description: With the learner `auto`, separable points are max-margin and the others logistic.
          items:
            anyOf:
            - enum:
              - separable
              - non_separable
              type: string
            - type: 'null'
          type: array
        separability_threshold:
          description: The n/d below which the rows are separable. It is given with or without a fit.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        rho:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        beta0:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        norm:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        kappa:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        auc:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        minority_error:
          description: As trained and cut at 0, like `majority_error` and `balanced_error`.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        majority_error:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        balanced_error:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        threshold:
          description: The recommended threshold; null also where it is infinite.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        threshold_minority_error:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        threshold_majority_error:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        threshold_balanced_error:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        best_tau:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: 'The recommended τ. This and the three errors after it come with `include: ["tau"]`.'
        tau_minority_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        tau_majority_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        tau_balanced_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: 'As in `/v1/calibration`. This and the rest come with `include: ["calibration"]`.'
        modified_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        calibration_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        confidence_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        rebalanced_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        rebalanced_modified_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        rebalanced_calibration_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
        rebalanced_confidence_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
      required:
      - status
      - regime
      - separability_threshold
      - rho
      - beta0
      - norm
      - kappa
      - auc
      - minority_error
      - majority_error
      - balanced_error
      - threshold
      - threshold_minority_error
      - threshold_majority_error
      - threshold_balanced_error
      - best_tau
      - tau_minority_error
      - tau_majority_error
      - tau_balanced_error
      - mse
      - modified_mse
      - calibration_error
      - confidence_error
      - rebalanced_mse
      - rebalanced_modified_mse
      - rebalanced_calibration_error
      - rebalanced_confidence_error
      title: Columns
      type: object
    Comparison:
      description: A forecast beside what the fitted models gave.
      properties:
        theory:
          description: The forecast for the dataset as drawn.
          type: number
        mean:
          description: The mean over the fitted models.
          type: number
        standard_error:
          anyOf:
          - type: number
          - type: 'null'
          description: Of that mean; null with only one model.
      required:
      - theory
      - mean
      - standard_error
      title: Comparison
      type: object
    Component:
      description: Dimensions that share one noise variance, and the length of the class mean within them.
      properties:
        variance:
          type: number
        dimensions:
          type: number
        signal:
          type: number
      required:
      - variance
      - dimensions
      - signal
      title: Component
      type: object
    ComponentInput:
      additionalProperties: false
      description: Dimensions that share one noise variance.
      properties:
        variance:
          description: The noise variance along each of these dimensions.
          maximum: 1.0e+18
          minimum: 1.0e-18
          type: number
        dimensions:
          description: How many dimensions there are.
          maximum: 1000000000.0
          minimum: 1
          type: number
        signal:
          description: Half the distance between the class means within them, in the features' own units.
          maximum: 100000000000.0
          minimum: 0
          type: number
      required:
      - variance
      - dimensions
      - signal
      title: ComponentInput
      type: object
    Confidence:
      description: How good one way of turning the score into a probability is, on new data.
      properties:
        mse:
          description: 'The Brier score: the mean squared gap between the confidence and the 0-or-1 label.'
          type: number
        modified_mse:
          description: '`mse` less that of always answering the prevalence; below 0 is better than doing
            so.'
          type: number
        calibration_error:
          description: The mean squared gap to the minority's share of the rows with the same confidence.
          type: number
        confidence_error:
          description: The mean squared gap to the true probability given all the features.
          type: number
        reliability:
          $ref: '#/components/schemas/Reliability'
      required:
      - mse
      - modified_mse
      - calibration_error
      - confidence_error
      - reliability
      title: Confidence
      type: object
    CostObjective:
      additionalProperties: false
      description: The least expected cost. Only the ratio of the two costs matters.
      properties:
        prevalence:
          anyOf:
          - maximum: 0.999999999
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share in deployment. The default is its share in training.
        kind:
          const: cost
          type: string
        false_negative:
          description: The cost of missing a minority row.
          maximum: 1000000000.0
          minimum: 1.0e-09
          type: number
        false_positive:
          description: The cost of flagging a majority row.
          maximum: 1000000000.0
          minimum: 1.0e-09
          type: number
      required:
      - kind
      - false_negative
      - false_positive
      title: CostObjective
      type: object
    Curve:
      description: The learning curve, as columns. It covers the present size and the planned one.
      properties:
        n:
          items:
            type: number
          type: array
        n_minority:
          items:
            type: number
          type: array
        error:
          description: The target's measure at the recommended threshold; null where there is no fit.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        low:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          description: For a profile, the lower end of a 90% interval on `error`; otherwise null.
        high:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
      required:
      - n
      - n_minority
      - error
      - low
      - high
      title: Curve
      type: object
    Distribution:
      description: One class's scores.
      properties:
        mean:
          type: number
        std:
          type: number
        error:
          description: The share on the wrong side of 0.
          type: number
        score:
          description: Rising points that cover the distribution.
          items:
            type: number
          type: array
        density:
          description: At each `score`. It integrates to 1 less the point mass's share.
          items:
            type: number
          type: array
        point_mass:
          anyOf:
          - $ref: '#/components/schemas/PointMass'
          - type: 'null'
          description: The training rows that lie exactly on the margin, for `max_margin` and `hinge`.
      required:
      - mean
      - std
      - error
      - score
      - density
      - point_mass
      title: Distribution
      type: object
    ErrorIntervals:
      description: 90% intervals, each as [low, high].
      properties:
        minority:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: number
          - type: number
          type: array
        majority:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: number
          - type: number
          type: array
        balanced:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: number
          - type: number
          type: array
      required:
      - minority
      - majority
      - balanced
      title: ErrorIntervals
      type: object
    Errors:
      description: Expected errors on new data, as fractions from 0 to 1.
      properties:
        minority:
          description: 'The share of minority rows missed: 1 − recall.'
          type: number
        majority:
          description: 'The share of majority rows flagged: the false-positive rate.'
          type: number
        balanced:
          description: The mean of the two class errors.
          type: number
        overall:
          description: The share of all rows misclassified, at the prevalence in deployment.
          type: number
        precision:
          anyOf:
          - type: number
          - type: 'null'
          description: The minority's share of flagged rows, at the prevalence in deployment; null if
            none is.
        interval:
          anyOf:
          - $ref: '#/components/schemas/ErrorIntervals'
          - type: 'null'
          description: For a profile, 90% intervals; otherwise null.
      required:
      - minority
      - majority
      - balanced
      - overall
      - precision
      - interval
      title: Errors
      type: object
    Exponents:
      description: π = d^−a, signal² = d^b and n = d^(c+1).
      properties:
        a:
          type: number
        b:
          anyOf:
          - type: number
          - type: 'null'
          description: Null for a dataset with no signal.
        c:
          type: number
      required:
      - a
      - b
      - c
      title: Exponents
      type: object
    F1Objective:
      additionalProperties: false
      description: The greatest F1 score of the minority class.
      properties:
        prevalence:
          anyOf:
          - maximum: 0.999999999
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share in deployment. The default is its share in training.
        kind:
          const: f1
          type: string
      required:
      - kind
      title: F1Objective
      type: object
    FalsePositiveRateObjective:
      additionalProperties: false
      description: The greatest recall within a false-positive rate.
      properties:
        prevalence:
          anyOf:
          - maximum: 0.999999999
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share in deployment. The default is its share in training.
        kind:
          const: false_positive_rate
          type: string
        at_most:
          description: The share of majority rows that may be flagged.
          maximum: 1
          minimum: 0
          type: number
      required:
      - kind
      - at_most
      title: FalsePositiveRateObjective
      type: object
    FileColumns:
      description: What a file offers as its `label`.
      properties:
        columns:
          description: The names of its columns in order; for an NPZ file, of its arrays.
          items:
            type: string
          type: array
      required:
      - columns
      title: FileColumns
      type: object
    Gaussian:
      description: The distribution of one class's scores.
      properties:
        mean:
          type: number
        std:
          type: number
      required:
      - mean
      - std
      title: Gaussian
      type: object
    Health:
      description: The process is alive.
      properties:
        status:
          const: ok
          type: string
      required:
      - status
      title: Health
      type: object
    HighImbalance:
      description: Whether margin rebalancing is needless, crucial or hopeless as the dimension grows.
      properties:
        phase:
          anyOf:
          - enum:
            - high_signal
            - moderate_signal
            - low_signal
            - boundary
            type: string
          - type: 'null'
          description: |-
            `high_signal` if a − c < b, `low_signal` if a − c > 2b, `moderate_signal` between, and
            `boundary` on either line. Null if the theorem says nothing; a warning then gives the reason.
        exponents:
          $ref: '#/components/schemas/Exponents'
        tau_exponent:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: Both errors vanish if τ = d^r with r inside this range; null if none is known to
            work.
        tau_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: 'For a dataset, d to those powers. Constants are left out: /v1/recommend gives
            the best τ.'
        errors:
          anyOf:
          - $ref: '#/components/schemas/PhaseErrors'
          - type: 'null'
          description: The limiting errors; null on a boundary or with no phase.
        diagram:
          $ref: '#/components/schemas/PhaseDiagram'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - phase
      - exponents
      - tau_exponent
      - tau_range
      - errors
      - diagram
      - warnings
      title: HighImbalance
      type: object
    HighImbalanceRequest:
      additionalProperties: false
      description: The exponents `a`, `b` and `c`, or a dataset to take them from.
      properties:
        a:
          anyOf:
          - maximum: 100
            minimum: -100
            type: number
          - type: 'null'
          default: null
          description: The minority's share falls as d^−a.
        b:
          anyOf:
          - maximum: 100
            minimum: -100
            type: number
          - type: 'null'
          default: null
          description: The squared signal grows as d^b.
        c:
          anyOf:
          - maximum: 100
            minimum: -100
            type: number
          - type: 'null'
          default: null
          description: The number of rows grows as d^(c+1).
        dataset:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/IsotropicInput'
            - $ref: '#/components/schemas/SpectrumInput'
            - $ref: '#/components/schemas/ProfileInput'
          - type: 'null'
          default: null
          description: As in /v1/recommend, with `n` and `d` rather than `delta`.
      title: HighImbalanceRequest
      type: object
    IsotropicInput:
      additionalProperties: false
      description: Two Gaussian classes whose noise has variance 1 in every direction, which matters for
        `C`.
      properties:
        kind:
          const: isotropic
          default: isotropic
          type: string
        n:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
          description: Training rows of both classes together. Give `n` and `d`, or `delta`.
        d:
          anyOf:
          - maximum: 1000000000.0
            minimum: 1
            type: number
          - type: 'null'
          default: null
          description: The number of features.
        delta:
          anyOf:
          - maximum: 1000000000000.0
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: n/d, in place of `n` and `d`; only for a learner with no `C`.
        pi:
          anyOf:
          - maximum: 0.5
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: |-
            The minority's share of the training rows. Give this or `n_minority`.
            The count n·π is not rounded, and must be at least 2.
        n_minority:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
          description: Training rows of the minority class.
        signal:
          anyOf:
          - maximum: 100
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: |-
            Half the distance between the class means, in noise standard deviations.
            Give this or `auc`.
        auc:
          anyOf:
          - exclusiveMaximum: 1
            minimum: 0.5
            type: number
          - type: 'null'
          default: null
          description: The area under the ideal classifier's ROC curve, Φ(√2·signal).
      title: IsotropicInput
      type: object
    Job:
      description: Work that goes on after its request has been answered.
      properties:
        id:
          description: Ask for `/v1/jobs/{id}` to follow it.
          type: string
        status:
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          type: string
        progress:
          description: The share of the work that is done, from 0 to 1; 0 again if it fails or is cancelled.
          type: number
        result:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          description: Once it has succeeded, the JSON answer of the route that made it; otherwise null.
        problem:
          anyOf:
          - $ref: '#/components/schemas/ProblemDocument'
          - type: 'null'
          description: Once it has failed, why; otherwise null.
      required:
      - id
      - status
      - progress
      - result
      - problem
      title: Job
      type: object
    JointLogits:
      description: |-
        The joint distribution of two classes' logits, as in figure 9 of Lyu, Zhou and Zhong.

        All K logits sum to 0, as scikit-learn's do.
      properties:
        pair:
          description: The classes whose logits are the first and the second coordinate.
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        classes:
          description: The rows of each of those two classes.
          items:
            $ref: '#/components/schemas/solver__multiclass__answer__ClassLogits'
          type: array
      required:
      - pair
      - classes
      title: JointLogits
      type: object
    Labels:
      additionalProperties: false
      description: The two classes' labels in the data. They change nothing in the answer.
      properties:
        minority:
          anyOf:
          - maxLength: 1000
            type: string
          - type: boolean
          - type: integer
          - type: number
        majority:
          anyOf:
          - maxLength: 1000
            type: string
          - type: boolean
          - type: integer
          - type: number
      required:
      - minority
      - majority
      title: Labels
      type: object
    Learner:
      description: Minimises Σ weight·loss((y·f(x) − offset)/scale) + |β|²/(2C); the minority's scale
        is τ.
      properties:
        kind:
          default: auto
          description: The loss. In an answer, `auto` has been replaced by the learner that it chose.
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          type: string
        C:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Inverse strength of the penalty, as in scikit-learn; null for no penalty.
        tau:
          default: 1.0
          description: The margin ratio that the model is trained with.
          type: number
        class_weight:
          anyOf:
          - $ref: '#/components/schemas/PerClass'
          - const: balanced
            type: string
          default:
            minority: 1.0
            majority: 1.0
          description: The weight of each class's rows. In an answer, `balanced` has been replaced by
            numbers.
        offsets:
          $ref: '#/components/schemas/PerClass'
          default:
            minority: 0.0
            majority: 0.0
          description: Additive margins, in score units.
      title: Learner
      type: object
    LearnerInput:
      additionalProperties: false
      description: A linear classifier with an unpenalised intercept.
      properties:
        kind:
          default: auto
          description: The loss. `auto` is max-margin on separable data, and otherwise unpenalised logistic.
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          type: string
        C:
          anyOf:
          - maximum: 1.0e+18
            minimum: 1.0e-18
            type: number
          - type: 'null'
          default: null
          description: |-
            As in scikit-learn: training minimises the summed loss plus |β|²/(2C). The four losses
            require it, and null means no penalty. `auto` and `max_margin` refuse it.
        tau:
          default: 1.0
          description: 'The margin ratio in training: the minority''s margin over the majority''s.'
          maximum: 1000.0
          minimum: 0.001
          type: number
        class_weight:
          anyOf:
          - oneOf:
            - const: balanced
              type: string
            - $ref: '#/components/schemas/ClassWeights'
          - type: 'null'
          default: null
          description: '`balanced` is n/(2·n_class), as in scikit-learn. By default every row has weight
            1.'
        offsets:
          anyOf:
          - $ref: '#/components/schemas/Offsets'
          - type: 'null'
          default: null
          description: By default there are none.
      title: LearnerInput
      type: object
    LimitingErrors:
      description: Errors as d grows; null where the theorem does not say.
      properties:
        minority:
          anyOf:
          - type: number
          - type: 'null'
        majority:
          anyOf:
          - type: number
          - type: 'null'
        balanced:
          type: number
      required:
      - minority
      - majority
      - balanced
      title: LimitingErrors
      type: object
    Logits:
      description: |-
        Scores are in the units of scikit-learn's `decision_function`, and rise toward the minority.

        For `max_margin` the margins lie at −1 and +τ.
      properties:
        regime:
          enum:
          - separable
          - non_separable
          type: string
        learner:
          $ref: '#/components/schemas/Learner'
          description: The learner, with every default resolved.
        norm:
          description: The length of β. Scores divided by it are in the units of the paper's figure 1.
          type: number
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          description: The recommended threshold; null when it is infinite.
        minority:
          $ref: '#/components/schemas/solver__logits__ClassLogits'
        majority:
          $ref: '#/components/schemas/solver__logits__ClassLogits'
        support_vectors:
          anyOf:
          - type: number
          - type: 'null'
          description: Their share of all training rows; null for `logistic` and `square`.
        w2:
          anyOf:
          - type: number
          - type: 'null'
          description: The distance over both classes, weighted by the rows sent; null unless scores were
            sent.
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - regime
      - learner
      - norm
      - threshold
      - minority
      - majority
      - support_vectors
      - w2
      - warnings
      title: Logits
      type: object
    LogitsRequest:
      additionalProperties: false
      description: A learner trained on a dataset, and optionally the scores that it really gave.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
        observed:
          anyOf:
          - $ref: '#/components/schemas/ObservedInput'
          - type: 'null'
          default: null
          description: Training scores to compare with the forecast, up to 100,000 for each class.
      required:
      - dataset
      title: LogitsRequest
      type: object
    MoreRows:
      description: What a further batch of rows of one class would give. Null where there would be no
        fit.
      properties:
        rows:
          description: The size of the batch.
          type: integer
        minority:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
        majority:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
      required:
      - rows
      - minority
      - majority
      title: MoreRows
      type: object
    MulticlassErrors:
      description: Expected errors on new data, as fractions from 0 to 1.
      properties:
        per_class:
          description: 'The share of each class''s rows that is misclassified: 1 − recall.'
          items:
            type: number
          type: array
        balanced:
          description: The mean of the class errors.
          type: number
        overall:
          description: The share of all rows misclassified, when the classes are as common as in training.
          type: number
      required:
      - per_class
      - balanced
      - overall
      title: MulticlassErrors
      type: object
    MulticlassForecast:
      description: What multinomial logistic regression will give, and how to repair it.
      properties:
        labels:
          description: 'The classes in the order of every list here: a profile''s labels, or else 0, 1,
            2, …'
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
          description: The errors of the model as trained.
        confusion:
          description: Row k holds the shares of class k's rows that are predicted as each class.
          items:
            items:
              type: number
            type: array
          type: array
        recommended:
          $ref: '#/components/schemas/Shifts'
        logits:
          $ref: '#/components/schemas/JointLogits'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - labels
      - errors
      - confusion
      - recommended
      - logits
      - warnings
      title: MulticlassForecast
      type: object
    MulticlassProfileInput:
      additionalProperties: false
      description: What `tauwise.summarize` or `POST /v1/profiles` returned for three or more labels.
      properties:
        kind:
          const: multiclass_profile
          type: string
        version:
          const: 1
          description: The version of this format.
          type: integer
        labels:
          description: The classes, in the order of the other lists.
          items:
            anyOf:
            - maxLength: 1000
              type: string
            - type: boolean
            - type: integer
            - type: number
          maxItems: 20
          minItems: 2
          type: array
        counts:
          description: Rows of each class.
          items:
            maximum: 1000000000.0
            minimum: 2
            type: number
          maxItems: 20
          minItems: 2
          type: array
        d:
          description: The number of features.
          maximum: 1000000000
          minimum: 1
          type: integer
        trace:
          description: The summed squares of the features about their class means.
          maximum: 1.0e+100
          minimum: 1.0e-100
          type: number
        ridge:
          description: The grid of ridge values along which `df` and `gram` run.
          items:
            maximum: 1.0e+100
            minimum: 1.0e-100
            type: number
          maxItems: 64
          minItems: 2
          type: array
        df:
          items:
            items:
              minimum: 0
              type: number
            maxItems: 64
            minItems: 2
            type: array
          maxItems: 20
          minItems: 2
          type: array
        gram:
          items:
            items:
              items:
                maximum: 1.0e+100
                minimum: -1.0e+100
                type: number
              maxItems: 20
              minItems: 2
              type: array
            maxItems: 20
            minItems: 2
            type: array
          maxItems: 64
          minItems: 2
          type: array
      required:
      - kind
      - version
      - labels
      - counts
      - d
      - trace
      - ridge
      - df
      - gram
      title: MulticlassProfileInput
      type: object
    MulticlassRequest:
      additionalProperties: false
      description: '`C`, and either a profile or `counts`, `d` and `gram`.'
      properties:
        profile:
          anyOf:
          - $ref: '#/components/schemas/MulticlassProfileInput'
          - type: 'null'
          default: null
          description: A real dataset's profile.
        dataset:
          anyOf:
          - $ref: '#/components/schemas/MulticlassProfileInput'
          - type: 'null'
          default: null
          description: Another name for `profile`.
        counts:
          anyOf:
          - items:
              maximum: 1000000000.0
              minimum: 2
              type: number
            maxItems: 20
            minItems: 2
            type: array
          - type: 'null'
          default: null
          description: Training rows of each class.
        d:
          anyOf:
          - maximum: 1000000000.0
            minimum: 1
            type: number
          - type: 'null'
          default: null
          description: The number of features. Their noise has variance 1.
        gram:
          anyOf:
          - items:
              items:
                maximum: 1.0e+100
                minimum: -1.0e+100
                type: number
              maxItems: 20
              minItems: 2
              type: array
            maxItems: 20
            minItems: 2
            type: array
          - type: 'null'
          default: null
          description: |-
            The inner products of the class means: `means @ means.T`. Two means may lie at most 200
            apart, and together they may span at most `d` dimensions.
        C:
          description: As in scikit-learn's `LogisticRegression`, whose default is 1.
          maximum: 1.0e+18
          minimum: 1.0e-18
          type: number
        class_weight:
          anyOf:
          - oneOf:
            - const: balanced
              type: string
            - items:
                maximum: 1000000000.0
                minimum: 1.0e-09
                type: number
              maxItems: 20
              minItems: 2
              type: array
          - type: 'null'
          default: null
          description: A weight for each class's rows, or `balanced` for n/(K·n_class). By default all
            are 1.
        pair:
          anyOf:
          - items:
              minimum: 0
              type: integer
            maxItems: 2
            minItems: 2
            type: array
          - type: 'null'
          default: null
          description: |-
            The positions, from 0, of the two classes whose joint logits to give. The default is the
            largest class and the smallest.
      required:
      - C
      title: MulticlassRequest
      type: object
    Observed:
      description: The training scores that were sent, beside the forecast.
      properties:
        rows:
          type: integer
        w2:
          description: Their Wasserstein-2 distance from the forecast training distribution, in score
            units.
          type: number
        relative_w2:
          description: '`w2` over the standard deviation of the test scores. Chance alone gives about
            1.5/√rows.'
          type: number
        edges:
          description: The edges of a histogram's bins.
          items:
            type: number
          type: array
        density:
          description: The height of each bin.
          items:
            type: number
          type: array
      required:
      - rows
      - w2
      - relative_w2
      - edges
      - density
      title: Observed
      type: object
    ObservedInput:
      additionalProperties: false
      description: |-
        A fitted model's `decision_function` on its own training rows, or a random sample of them.

        Scores rise toward the minority: where that is `classes_[0]`, negate them.
      properties:
        minority:
          items:
            maximum: 1000000000000.0
            minimum: -1000000000000.0
            type: number
          maxItems: 100000
          minItems: 1
          type: array
        majority:
          items:
            maximum: 1000000000000.0
            minimum: -1000000000000.0
            type: number
          maxItems: 100000
          minItems: 1
          type: array
      required:
      - minority
      - majority
      title: ObservedInput
      type: object
    Offsets:
      additionalProperties: false
      description: Additive margins in score units, as in LDAM and the logit-adjusted loss.
      properties:
        minority:
          maximum: 50
          minimum: -50
          type: number
        majority:
          maximum: 50
          minimum: -50
          type: number
      required:
      - minority
      - majority
      title: Offsets
      type: object
    Parameters:
      description: The limits of the fitted model's parameters.
      properties:
        rho:
          description: The cosine between the weights β and the difference of the class means.
          type: number
        beta0:
          description: |-
            The midpoint of the two classes' mean scores, which is `intercept_` only for centred data.
            For `max_margin` it is in the paper's units, where the norm is 1.
          type: number
        norm:
          description: The length of β; 1 for `max_margin`.
          type: number
        kappa:
          anyOf:
          - type: number
          - type: 'null'
          description: For `max_margin`, the majority's margin at norm 1; otherwise null.
        prox_parameter:
          anyOf:
          - type: number
          - type: 'null'
          description: How far training moves a row's own score (the paper's λ*); null for `max_margin`.
      required:
      - rho
      - beta0
      - norm
      - kappa
      - prox_parameter
      title: Parameters
      type: object
    PerClass:
      description: One number for each class.
      properties:
        minority:
          type: number
        majority:
          type: number
      required:
      - minority
      - majority
      title: PerClass
      type: object
    PhaseDiagram:
      description: The plane of a − c (across) and b (up).
      properties:
        point:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: Where the question lies, as [a − c, b]; null with no signal.
        regions:
          items:
            $ref: '#/components/schemas/Region'
          type: array
      required:
      - point
      - regions
      title: PhaseDiagram
      type: object
    PhaseErrors:
      properties:
        as_trained:
          $ref: '#/components/schemas/LimitingErrors'
          description: With τ = 1.
        rebalanced:
          $ref: '#/components/schemas/LimitingErrors'
          description: With τ in the admissible range. In the low-signal phase no τ does better than this.
      required:
      - as_trained
      - rebalanced
      title: PhaseErrors
      type: object
    Plan:
      description: The least training set that reaches a target.
      properties:
        attainable:
          type: boolean
        n:
          anyOf:
          - type: number
          - type: 'null'
          description: The least number of rows in all, which may be fewer than there are; null if unattainable.
        n_minority:
          anyOf:
          - type: number
          - type: 'null'
          description: The minority's rows among them. When both classes grow it is n·π, not rounded.
        floor:
          description: |-
            The least value of the target's measure at any size. Growing only the minority stops at the
            majority's size.
          type: number
        interval:
          anyOf:
          - $ref: '#/components/schemas/PlanInterval'
          - type: 'null'
          description: For a profile; otherwise null.
        target:
          $ref: '#/components/schemas/Target'
        grow:
          enum:
          - minority
          - both
          type: string
        present:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
          description: The dataset as sent; null if it has no fit.
        planned:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
          description: The dataset at `n`; null if unattainable.
        more_rows:
          $ref: '#/components/schemas/MoreRows'
        curve:
          $ref: '#/components/schemas/Curve'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - attainable
      - n
      - n_minority
      - floor
      - interval
      - target
      - grow
      - present
      - planned
      - more_rows
      - curve
      - warnings
      title: Plan
      type: object
    PlanInterval:
      description: 90% intervals, each as [low, high]. An end is null where no size reaches the target.
      properties:
        n:
          maxItems: 2
          minItems: 2
          prefixItems:
          - anyOf:
            - type: number
            - type: 'null'
          - anyOf:
            - type: number
            - type: 'null'
          type: array
        n_minority:
          maxItems: 2
          minItems: 2
          prefixItems:
          - anyOf:
            - type: number
            - type: 'null'
          - anyOf:
            - type: number
            - type: 'null'
          type: array
        floor:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: number
          - type: number
          type: array
      required:
      - n
      - n_minority
      - floor
      title: PlanInterval
      type: object
    PlanRequest:
      additionalProperties: false
      description: A study, and the error that it should reach at the recommended threshold.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
        target:
          $ref: '#/components/schemas/TargetInput'
        grow:
          default: both
          description: '`both` keeps the minority''s share. `minority` keeps the majority''s rows, and
            stops there.'
          enum:
          - minority
          - both
          type: string
      required:
      - dataset
      - target
      title: PlanRequest
      type: object
    PointMass:
      description: Rows that all have the same score.
      properties:
        score:
          type: number
        share:
          description: Of the class's rows.
          type: number
      required:
      - score
      - share
      title: PointMass
      type: object
    ProblemDocument:
      description: Why there is no answer, and what to send instead (RFC 9457).
      properties:
        title:
          description: The name of the HTTP status.
          type: string
        status:
          description: The HTTP status.
          type: integer
        code:
          description: A stable name for programs, such as `invalid_value` or `not_separable`.
          type: string
        field:
          anyOf:
          - type: string
          - type: 'null'
          description: The dotted path of the input at fault, such as `dataset.pi`; null if no one input
            is.
        detail:
          description: The cause and the remedy, for people.
          type: string
      required:
      - title
      - status
      - code
      - field
      - detail
      title: ProblemDocument
      type: object
    ProfileInput:
      additionalProperties: false
      description: What `tauwise.summarize` or `POST /v1/profiles` returned, unchanged.
      properties:
        kind:
          const: profile
          type: string
        version:
          const: 1
          description: The version of this format.
          type: integer
        labels:
          anyOf:
          - $ref: '#/components/schemas/Labels'
          - type: 'null'
          default: null
        n_minority:
          description: Rows of the minority class.
          maximum: 1000000000000
          minimum: 2
          type: integer
        n_majority:
          description: Rows of the majority class.
          maximum: 1000000000000
          minimum: 2
          type: integer
        d:
          description: The number of features.
          maximum: 1000000000
          minimum: 1
          type: integer
        rank:
          description: The rank of the rows' scatter about their class means.
          maximum: 1000000000
          minimum: 1
          type: integer
        trace:
          description: The trace of that scatter.
          exclusiveMinimum: 0
          type: number
        copies_minority:
          description: The share of the minority's rows that repeat another, or are mixtures of a few.
          exclusiveMaximum: 1
          minimum: 0
          type: number
        copies_majority:
          exclusiveMaximum: 1
          minimum: 0
          type: number
        ridge:
          description: The grid of ridge values along which the other lists run.
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        separation:
          description: The squared distance between the class means, under the inverse of the ridged scatter.
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        df_minority:
          description: The degrees of freedom that the ridge spends on the minority's rows.
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        df_majority:
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        variance_minority:
          description: The variance of the minority's leave-one-out scores along the ridge discriminant.
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        variance_majority:
          items:
            maximum: 1.0e+150
            minimum: 0
            type: number
          maxItems: 200
          minItems: 2
          type: array
        skewness_minority:
          description: The skewness of those scores.
          items:
            type: number
          maxItems: 200
          minItems: 2
          type: array
        skewness_majority:
          items:
            type: number
          maxItems: 200
          minItems: 2
          type: array
        kurtosis_minority:
          description: The excess kurtosis of those scores.
          items:
            type: number
          maxItems: 200
          minItems: 2
          type: array
        kurtosis_majority:
          items:
            type: number
          maxItems: 200
          minItems: 2
          type: array
      required:
      - kind
      - version
      - n_minority
      - n_majority
      - d
      - rank
      - trace
      - copies_minority
      - copies_majority
      - ridge
      - separation
      - df_minority
      - df_majority
      - variance_minority
      - variance_majority
      - skewness_minority
      - skewness_majority
      - kurtosis_minority
      - kurtosis_majority
      title: ProfileInput
      type: object
    Readiness:
      description: The server can answer questions.
      properties:
        status:
          description: '`degraded` when Redis is away: answers still come, but jobs do not.'
          enum:
          - ok
          - degraded
          type: string
        redis:
          enum:
          - ok
          - unavailable
          - not_configured
          type: string
      required:
      - status
      - redis
      title: Readiness
      type: object
    Recalibration:
      description: |-
        The minority's probability is sigmoid(slope·score + offset).

        The score is the model's as trained, in the units of scikit-learn's `decision_function`.
      properties:
        slope:
          type: number
        offset:
          description: It holds the log-odds of the prevalence as a term, so it can be moved to another.
          type: number
      required:
      - slope
      - offset
      title: Recalibration
      type: object
    RecallObjective:
      additionalProperties: false
      description: The fewest false positives at a required recall.
      properties:
        prevalence:
          anyOf:
          - maximum: 0.999999999
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share in deployment. The default is its share in training.
        kind:
          const: recall
          type: string
        at_least:
          description: The share of minority rows to find.
          maximum: 1
          minimum: 0
          type: number
      required:
      - kind
      - at_least
      title: RecallObjective
      type: object
    RecommendRequest:
      additionalProperties: false
      description: A learner trained on a dataset and judged by an objective.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
      required:
      - dataset
      title: RecommendRequest
      type: object
    Recommendation:
      description: What training will give, and how to repair it.
      properties:
        regime:
          description: Whether a hyperplane can split the training rows without error.
          enum:
          - separable
          - non_separable
          type: string
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
          description: The n/d below which the rows are separable; null when it overflows.
        learner:
          $ref: '#/components/schemas/Learner'
          description: The learner, with every default resolved.
        parameters:
          $ref: '#/components/schemas/Parameters'
        scores:
          $ref: '#/components/schemas/Scores'
        auc:
          description: The area under the trained model's ROC curve, on new data.
          type: number
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors of the model as trained, cut at 0.
        recommended:
          $ref: '#/components/schemas/Recommended'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - regime
      - separability_threshold
      - learner
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      title: Recommendation
      type: object
    Recommended:
      description: 'Two repairs: apply one, never both. No scikit-learn estimator takes τ; use the threshold.'
      properties:
        threshold:
          $ref: '#/components/schemas/Threshold'
        tau:
          $ref: '#/components/schemas/Tau'
      required:
      - threshold
      - tau
      title: Recommended
      type: object
    Region:
      properties:
        phase:
          enum:
          - high_signal
          - moderate_signal
          - low_signal
          - boundary
          type: string
        corners:
          description: The corners of its polygon in order, each as [a − c, b].
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          type: array
      required:
      - phase
      - corners
      title: Region
      type: object
    RegressionVerdict:
      description: The limit of the minimum-norm predictor that fits every label exactly.
      properties:
        limit_weights:
          description: Its weights on the leading coordinates; for `m` rows, if given.
          items:
            type: number
          type: array
        best_weights:
          description: |-
            The weights with the least risk. With a link the risk is not convex, and these are the best
            of three local searches.
          items:
            type: number
          type: array
        risk:
          description: The expected loss of `limit_weights`.
          type: number
        best_risk:
          description: The expected loss of `best_weights`.
          type: number
        excess_risk:
          description: '`risk` less `best_risk`.'
          type: number
        benign:
          description: Whether the excess risk vanishes as m grows.
          type: boolean
      required:
      - limit_weights
      - best_weights
      - risk
      - best_risk
      - excess_risk
      - benign
      title: RegressionVerdict
      type: object
    Reliability:
      description: The reliability diagram, as columns. A calibrated model lies on the diagonal.
      properties:
        confidence:
          description: The midpoints of 25 equal bins from 0 to 1.
          items:
            type: number
          type: array
        frequency:
          description: The minority's share of the rows that get exactly this confidence.
          items:
            type: number
          type: array
        share:
          description: The share of all rows whose confidence falls in this bin.
          items:
            type: number
          type: array
      required:
      - confidence
      - frequency
      - share
      title: Reliability
      type: object
    Scores:
      description: |-
        The model's score on new data, in the units of scikit-learn's `decision_function`.

        Scores rise toward the minority: where that is `classes_[0]`, negate `decision_function`.
        For `max_margin` the margins lie at −1 and +τ.
      properties:
        minority:
          $ref: '#/components/schemas/Gaussian'
        majority:
          $ref: '#/components/schemas/Gaussian'
      required:
      - minority
      - majority
      title: Scores
      type: object
    Search:
      description: Every pair that was tried.
      properties:
        measure:
          description: What each curve's `loss` is.
          type: string
        C:
          items:
            type: number
          type: array
        curves:
          items:
            $ref: '#/components/schemas/TuningCurve'
          type: array
        chosen_curve:
          description: The position in `curves` of the chosen class weight.
          type: integer
        chosen_point:
          description: The position in `C` of the chosen C.
          type: integer
      required:
      - measure
      - C
      - curves
      - chosen_curve
      - chosen_point
      title: Search
      type: object
    Shifts:
      description: Train as described, add `shifts` to `decision_function`, and predict the largest.
      properties:
        shifts:
          description: What to add to each class's intercept for the least balanced error. They sum to
            0.
          items:
            type: number
          type: array
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
          description: The errors after shifting.
        confusion:
          description: The confusion matrix after shifting.
          items:
            items:
              type: number
            type: array
          type: array
      required:
      - shifts
      - errors
      - confusion
      title: Shifts
      type: object
    SimulatedErrors:
      description: Each fitted model's exact errors on the Gaussian classes, so with no test set's noise.
      properties:
        minority:
          $ref: '#/components/schemas/Comparison'
        majority:
          $ref: '#/components/schemas/Comparison'
        balanced:
          $ref: '#/components/schemas/Comparison'
      required:
      - minority
      - majority
      - balanced
      title: SimulatedErrors
      type: object
    SimulatedParameters:
      description: In the units of `/v1/recommend`.
      properties:
        rho:
          $ref: '#/components/schemas/Comparison'
        beta0:
          $ref: '#/components/schemas/Comparison'
        norm:
          $ref: '#/components/schemas/Comparison'
        kappa:
          anyOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
          description: For `max_margin`; otherwise null.
      required:
      - rho
      - beta0
      - norm
      - kappa
      title: SimulatedParameters
      type: object
    SimulatedRepair:
      description: What the fitted models gave with a recommended repair.
      properties:
        value:
          anyOf:
          - type: number
          - type: 'null'
          description: The recommended threshold or τ; null for an infinite threshold.
        errors:
          $ref: '#/components/schemas/SimulatedErrors'
      required:
      - value
      - errors
      title: SimulatedRepair
      type: object
    SimulatedRepairs:
      description: The models cut at the recommended threshold, and the models trained with the best τ.
      properties:
        threshold:
          $ref: '#/components/schemas/SimulatedRepair'
        tau:
          $ref: '#/components/schemas/SimulatedRepair'
      required:
      - threshold
      - tau
      title: SimulatedRepairs
      type: object
    Simulation:
      description: Theory beside experiment.
      properties:
        dataset:
          $ref: '#/components/schemas/Spectrum'
          description: The classes that were drawn from, with whole numbers of rows and dimensions.
        learner:
          $ref: '#/components/schemas/Learner'
          description: The learner, with every default resolved.
        seed:
          type: integer
        repeats:
          description: The number of datasets drawn.
          type: integer
        fitted:
          description: How many of them had a fit. The means are over these.
          type: integer
        parameters:
          $ref: '#/components/schemas/SimulatedParameters'
        auc:
          $ref: '#/components/schemas/Comparison'
        errors:
          $ref: '#/components/schemas/SimulatedErrors'
          description: Of the models as trained, cut at 0.
        recommended:
          $ref: '#/components/schemas/SimulatedRepairs'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
      required:
      - dataset
      - learner
      - seed
      - repeats
      - fitted
      - parameters
      - auc
      - errors
      - recommended
      - warnings
      title: Simulation
      type: object
    SimulationRequest:
      additionalProperties: false
      description: The body of `/v1/recommend`, with `n` and `d` rather than `delta`.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
        repeats:
          default: 20
          description: How many datasets to draw and fit.
          maximum: 10000
          minimum: 1
          type: integer
        seed:
          default: 0
          description: The same seed gives the same result, however many workers share the repeats.
          maximum: 9007199254740991
          minimum: 0
          type: integer
      required:
      - dataset
      title: SimulationRequest
      type: object
    Spectrum:
      description: Two Gaussian classes with a common covariance, given by its eigenvalues.
      properties:
        n:
          type: number
        n_minority:
          type: number
        components:
          items:
            $ref: '#/components/schemas/Component'
          type: array
      required:
      - n
      - n_minority
      - components
      title: Spectrum
      type: object
    SpectrumInput:
      additionalProperties: false
      description: Two Gaussian classes with a common covariance, given by its eigenvalues.
      properties:
        kind:
          const: spectrum
          type: string
        n:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
          description: Training rows of both classes together. Only a sweep that varies them may leave
            this out.
        pi:
          anyOf:
          - maximum: 0.5
            minimum: 1.0e-09
            type: number
          - type: 'null'
          default: null
          description: The minority's share of the training rows. Give this or `n_minority`.
        n_minority:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000.0
            type: number
          - type: 'null'
          default: null
          description: Training rows of the minority class.
        components:
          description: The covariance, block by block. √Σ(signal²/variance) may be at most 100.
          items:
            $ref: '#/components/schemas/ComponentInput'
          maxItems: 1000
          minItems: 1
          type: array
      required:
      - kind
      - components
      title: SpectrumInput
      type: object
    Stage:
      description: A training set of one size.
      properties:
        n:
          type: number
        n_minority:
          type: number
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          description: The recommended threshold at this size; null when it is infinite.
        errors:
          $ref: '#/components/schemas/Errors'
          description: At that threshold.
      required:
      - n
      - n_minority
      - threshold
      - errors
      title: Stage
      type: object
    Sweep:
      description: Forecasts along a line or over a grid of inputs.
      properties:
        axes:
          items:
            $ref: '#/components/schemas/Axis'
          type: array
        base:
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
          description: For each varied input, its value in the request's dataset or learner; null if left
            out.
          type: object
        inputs:
          additionalProperties:
            items:
              type: number
            type: array
          description: For each varied input, its value at each point.
          type: object
        columns:
          $ref: '#/components/schemas/Columns'
        boundary:
          additionalProperties:
            items:
              type: number
            type: array
          description: |-
            For each varied input, its values where the rows stop being separable, interpolated between
            neighbouring points and ordered by the first axis. Empty lists if that happens nowhere.
          type: object
      required:
      - axes
      - base
      - inputs
      - columns
      - boundary
      title: Sweep
      type: object
    SweepRequest:
      additionalProperties: false
      description: A study, and the inputs of it to vary.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
        vary:
          description: |-
            One or two inputs, with at most 100,000 points in all. Each replaces the value in `dataset`
            or `learner`, which may be left out, and the other fields there stay as they were sent. A
            profile keeps its minority's share when `n` varies, and its majority's rows when `n_minority`
            does.
          oneOf:
          - $ref: '#/components/schemas/AxisInput'
          - items:
              $ref: '#/components/schemas/AxisInput'
            maxItems: 2
            minItems: 1
            type: array
        include:
          anyOf:
          - items:
              enum:
              - tau
              - calibration
              type: string
            maxItems: 2
            type: array
          - type: 'null'
          default: null
          description: |-
            Columns that cost more. The default is `["tau"]` for `max_margin` and `auto`, and `[]` for
            the other learners, whose search for τ takes some thirty solves a point.
      required:
      - dataset
      - vary
      title: SweepRequest
      type: object
    Target:
      description: The error to reach at the recommended threshold.
      properties:
        measure:
          enum:
          - balanced_error
          - minority_error
          - majority_error
          type: string
        value:
          type: number
      required:
      - measure
      - value
      title: Target
      type: object
    TargetInput:
      additionalProperties: false
      description: 'The greatest error to accept: `balanced_error`, or one or both of the class errors.'
      properties:
        balanced_error:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
        minority:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: |-
            With `majority` too, the threshold is the one that just meets this, in place of the
            objective's, and the plan's measure is the majority's error there.
        majority:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
        minority_error:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: Another name for `minority`.
        majority_error:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: Another name for `majority`.
      title: TargetInput
      type: object
    Tau:
      description: Train with this margin ratio and cut the score at 0.
      properties:
        value:
          description: The best τ within [0.001, 1000]; ties go to the one nearest 1.
          type: number
        capped:
          description: Whether `value` lies on a bound of that range.
          type: boolean
        attained:
          description: Whether it meets the objective as well as the threshold does.
          type: boolean
        formula:
          anyOf:
          - type: number
          - type: 'null'
          description: For `max_margin`, equation (29) of Lyu, Zhou and Zhong, negative or not; otherwise
            null.
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors of the model trained with this τ.
      required:
      - value
      - capped
      - attained
      - formula
      - errors
      title: Tau
      type: object
    Threshold:
      description: Train as described, then predict the minority where the score exceeds `value`.
      properties:
        value:
          anyOf:
          - type: number
          - type: 'null'
          description: A score, not a probability; null when it is infinite.
        always:
          anyOf:
          - enum:
            - minority
            - majority
            type: string
          - type: 'null'
          description: When the threshold is infinite, the class to predict for every row; otherwise null.
        interval:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: For a profile, a 90% interval for the best threshold; otherwise null.
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors at this threshold.
      required:
      - value
      - always
      - interval
      - errors
      title: Threshold
      type: object
    Transport:
      description: 'The optimal transport map: a row that would score `test` if new scores `training`.'
      properties:
        test:
          items:
            type: number
          type: array
        training:
          items:
            type: number
          type: array
      required:
      - test
      - training
      title: Transport
      type: object
    TuneRequest:
      additionalProperties: false
      description: A dataset, a kind of learner and an objective.
      properties:
        dataset:
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/ProfileInput'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          default: null
          description: |-
            Its `kind` (logistic for `auto`, the default), `tau` and `offsets` are kept.
            `C` and `class_weight` need not be sent, and are replaced.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/F1Objective'
          - type: 'null'
          default: null
          description: What the recommendation should achieve. The default is the least balanced error.
      required:
      - dataset
      title: TuneRequest
      type: object
    Tuning:
      description: The recommendation for the best learner. Train `learner`, then apply the threshold.
      properties:
        regime:
          enum:
          - separable
          - non_separable
          type: string
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
        learner:
          $ref: '#/components/schemas/Learner'
        parameters:
          $ref: '#/components/schemas/Parameters'
        scores:
          $ref: '#/components/schemas/Scores'
        auc:
          type: number
        errors:
          $ref: '#/components/schemas/Errors'
        recommended:
          $ref: '#/components/schemas/Recommended'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        search:
          anyOf:
          - $ref: '#/components/schemas/Search'
          - type: 'null'
          description: Null for `max_margin`, which has nothing to tune.
      required:
      - regime
      - separability_threshold
      - learner
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      - search
      title: Tuning
      type: object
    TuningCurve:
      description: The forecasts for one class weight, along the grid of C.
      properties:
        name:
          description: |-
            `unweighted`, `balanced`, `halfway` for the square root of the balanced ratio, or, for the
            hinge, `nearly_balanced` for four fifths of it.
          type: string
        class_weight:
          $ref: '#/components/schemas/PerClass'
        loss:
          description: |-
            The objective at the recommended threshold, as a number to minimise; null with no fit.
            For a profile it takes it that there is a signal, so it can differ from the errors forecast.
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
        eligible:
          description: False where a real optimiser could not be trusted to give the model that is forecast.
          items:
            type: boolean
          type: array
      required:
      - name
      - class_weight
      - loss
      - eligible
      title: TuningCurve
      type: object
    Unanswered:
      description: Stands in the place of a request that has no answer.
      properties:
        problem:
          $ref: '#/components/schemas/ProblemDocument'
      required:
      - problem
      title: Unanswered
      type: object
    solver__logits__ClassLogits:
      description: What is forecast for one class.
      properties:
        training:
          $ref: '#/components/schemas/Distribution'
        test:
          $ref: '#/components/schemas/Distribution'
        transport:
          $ref: '#/components/schemas/Transport'
        support_vectors:
          anyOf:
          - type: number
          - type: 'null'
          description: The share of training rows on or inside the margin; null for `logistic` and `square`.
        observed:
          anyOf:
          - $ref: '#/components/schemas/Observed'
          - type: 'null'
          description: Null unless scores were sent.
      required:
      - training
      - test
      - transport
      - support_vectors
      - observed
      title: ClassLogits
      type: object
    solver__multiclass__answer__ClassLogits:
      description: The two logits of one class's rows, as trained. A point is [first, second].
      properties:
        label:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          description: The class that the rows belong to.
        mean:
          description: On new rows the two logits are Gaussian, with this mean.
          items:
            type: number
          type: array
        covariance:
          description: Their 2 × 2 covariance on new rows.
          items:
            items:
              type: number
            type: array
          type: array
        test:
          description: Equally likely points from that Gaussian.
          items:
            items:
              type: number
            type: array
          type: array
        training:
          description: 'Where training moves each of those points: the logits of the training rows.'
          items:
            items:
              type: number
            type: array
          type: array
      required:
      - label
      - mean
      - covariance
      - test
      - training
      title: ClassLogits
      type: object
  responses:
    Problem422:
      description: An input is invalid, or the question has no answer.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem4XX:
      description: The request is malformed, too large, or not allowed.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem503:
      description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: Needed when the server sets TAUWISE_API_KEYS.
