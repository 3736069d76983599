openapi: 3.1.0
info:
  title: tauwise
  description: |-
    Given only a dataset's statistics, tauwise forecasts a linear classifier's parameters and class errors, and recommends the threshold or margin ratio τ that repairs them. Start with `POST /v1/recommend`.

    Errors are fractions from 0 to 1. A value that is undefined or overflows is null. A request with no answer gets an RFC 9457 problem document, with a stable `code` and the `field` at fault.
  license:
    name: MIT
    identifier: MIT
  version: 0.3.0
paths:
  /v1/recommend:
    post:
      tags:
      - Recommendations
      summary: Forecast class errors, and recommend a threshold and τ
      description: |-
        Forecasts what training will give: the model's parameters, its scores on new data and its
        class errors. Then recommends repairs, each with its own errors: a threshold, a recipe to
        train with (τ, class weights and offsets), and the best τ alone. Apply only one of them.

        For the summary of a fitted model or of scores, send no `learner`. The threshold is then in
        that model's own units, and what only the theory can give is null.

        Where no unique fit exists the answer is 422, with the code `not_separable`, `separable`,
        `underdetermined`, `degenerate_fit` or `intercept_undetermined`, and says what to send.
      operationId: post_v1_recommend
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
                    components:
                    - variance: 25.0
                      dimensions: 10
                      signal: 3.0
                    - variance: 1.0
                      dimensions: 490
                      signal: 1.2
                    n: 2000
                    pi: 0.1
                  learner:
                    kind: hinge
                    C: 0.01
                    class_weight: balanced
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recommendation'
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
    get:
      tags:
      - Recommendations
      summary: The same, from a query string
      description: |-
        The answer of `POST`, for an isotropic dataset and the balanced error, as in
        `?n=10000&d=4000&pi=0.15&signal=1.75`.
      operationId: get_v1_recommend
      parameters:
      - name: kind
        in: query
        required: false
        schema:
          const: isotropic
          type: string
          default: isotropic
          title: Kind
      - name: n
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0
          - type: 'null'
          description: Training rows of both classes together. Give `n` and `d`, or `delta`.
          title: N
        description: Training rows of both classes together. Give `n` and `d`, or `delta`.
      - name: d
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000000000.0
            minimum: 1
          - type: 'null'
          description: The number of features.
          title: D
        description: The number of features.
      - name: delta
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            minimum: 1.0e-09
          - type: 'null'
          description: n/d, in place of `n` and `d`; only for a learner with no `C`.
          title: Delta
        description: n/d, in place of `n` and `d`; only for a learner with no `C`.
      - name: pi
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-09
            maximum: 0.5
          - type: 'null'
          description: |-
            The minority's share of the training rows. Give this or `n_minority`.
            The count n·π is not rounded, and must be at least 2.
          title: Pi
        description: |-
          The minority's share of the training rows. Give this or `n_minority`.
          The count n·π is not rounded, and must be at least 2.
      - name: n_minority
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0
          - type: 'null'
          description: Training rows of the minority class.
          title: N Minority
        description: Training rows of the minority class.
      - name: signal
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 100
            minimum: 0
          - type: 'null'
          description: |-
            Half the distance between the class means, in noise standard deviations.
            Give this or `auc`.
          title: Signal
        description: |-
          Half the distance between the class means, in noise standard deviations.
          Give this or `auc`.
      - name: auc
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            minimum: 0.5
            exclusiveMaximum: 1
          - type: 'null'
          description: The area under the ideal classifier's ROC curve, Φ(√2·signal).
          title: Auc
        description: The area under the ideal classifier's ROC curve, Φ(√2·signal).
      - name: learner
        in: query
        required: false
        schema:
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          type: string
          description: The loss.
          default: auto
          title: Learner
        description: The loss.
      - name: C
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1.0e+18
            minimum: 1.0e-18
          - const: inf
            type: string
          - type: 'null'
          description: As in scikit-learn; `inf` for no penalty. The four losses require it.
          title: C
        description: As in scikit-learn; `inf` for no penalty. The four losses require it.
      - name: tau
        in: query
        required: false
        schema:
          type: number
          maximum: 1000.0
          minimum: 0.001
          description: The margin ratio that the model is trained with.
          default: 1.0
          title: Tau
        description: The margin ratio that the model is trained with.
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recommendation'
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/recommend/batch:
    post:
      tags:
      - Recommendations
      summary: Up to 10,000 recommendations at once
      description: |-
        Each result is the answer of `POST /v1/recommend`, or `{problem}` where that request
        is invalid or has no answer. Batches are not cached.
      operationId: post_v1_recommend_batch
      parameters:
      - name: Prefer
        in: header
        required: false
        schema:
          type: string
          description: '`respond-async` makes a job of the request, whose result is the answer.'
          default: ''
          title: Prefer
        description: '`respond-async` makes a job of the request, whose result is the answer.'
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
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchAnswer'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '202':
          description: A job has been made. Follow `Location` until it has a BatchAnswer as `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
      security:
      - {}
      - key: []
  /v1/threshold:
    post:
      tags:
      - Scores
      summary: Recommend a threshold from any classifier's validation scores
      description: |-
        Takes the scores and labels of up to 2,000,000 rows that the model was not trained on.
        For two classes the answer is that of `/v1/recommend`, and for more that of
        `/v1/multiclass`. It also has the `summary` of the scores, which `/v1/monitor` needs.
      operationId: post_v1_threshold
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ThresholdRequest'
            examples:
              Two classes:
                value:
                  scores:
                  - -2.1
                  - -1.7
                  - -1.2
                  - -0.9
                  - -0.8
                  - -0.4
                  - -0.1
                  - 0.6
                  - -0.5
                  - 0.3
                  - 0.9
                  - 1.8
                  labels:
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 1
                  - 1
                  - 1
                  - 1
              Three classes, with a logit for each:
                value:
                  scores:
                  - - 3
                    - 1
                    - 0
                  - - 2
                    - 1
                    - 1
                  - - 2
                    - 0
                    - 1
                  - - 1
                    - 2
                    - 0
                  - - 2
                    - 1
                    - 0
                  - - 1
                    - 0
                    - 2
                  labels:
                  - cat
                  - cat
                  - cat
                  - dog
                  - dog
                  - fox
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/TwoClassDecision'
                - $ref: '#/components/schemas/ManyClassDecision'
                title: Response Post V1 Threshold
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/monitor:
    post:
      tags:
      - Scores
      summary: Estimate a live model's prevalence and precision, with no labels
      description: |-
        From the summary of a model's labelled scores and up to 2,000,000 unlabelled ones: the
        prevalence, the flag rate and the precision, and the threshold that now meets the objective.
        For many classes, each one's share and the shifts. The warning `scores_drifted` says that
        no change in prevalence explains the scores.
      operationId: post_v1_monitor
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MonitorRequest'
            examples:
              Ten new scores:
                value:
                  dataset:
                    kind: scores
                    version: 1
                    method: given
                    labels:
                      minority: 1
                      majority: 0
                    above: minority
                    probabilities: false
                    n_minority: 4
                    n_majority: 8
                    prevalence: 0.3333333333333333
                    minority:
                      independent_rows: 4.0
                      scores:
                      - -0.5
                      - 0.3
                      - 0.9
                      - 1.8
                      positions:
                      - 0.125
                      - 0.375
                      - 0.625
                      - 0.875
                    majority:
                      independent_rows: 8.0
                      scores:
                      - -2.1
                      - -1.7
                      - -1.2
                      - -0.9
                      - -0.8
                      - -0.4
                      - -0.1
                      - 0.6
                      positions:
                      - 0.0625
                      - 0.1875
                      - 0.3125
                      - 0.4375
                      - 0.5625
                      - 0.6875
                      - 0.8125
                      - 0.9375
                  threshold: 0.0
                  scores:
                  - -2.4
                  - -1.9
                  - -1.5
                  - -1.1
                  - -1.0
                  - -0.7
                  - -0.6
                  - -0.2
                  - 0.2
                  - 1.1
        required: true
      responses:
        '200':
          description: The answer.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/Monitoring'
                - $ref: '#/components/schemas/ManyClassMonitoring'
                title: Response Post V1 Monitor
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/compare:
    post:
      tags:
      - Scores
      summary: Tell whether one model is really better than others
      description: |-
        From up to 100 models' held-out scores of the same rows: the `best`, and each candidate's
        paired difference from it. The rest is the answer of `/v1/threshold` for the best, with its
        forecast corrected for its having been picked.
      operationId: post_v1_compare
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompareRequest'
            examples:
              Two models:
                value:
                  scores:
                    new:
                    - -2.1
                    - -1.7
                    - -1.2
                    - -0.9
                    - -0.8
                    - -0.4
                    - -0.1
                    - 0.6
                    - -0.5
                    - 0.3
                    - 0.9
                    - 1.8
                    old:
                    - 3
                    - 1
                    - 2
                    - 7
                    - 5
                    - 4
                    - 8
                    - 6
                    - 2
                    - 9
                    - 4
                    - 7
                  labels:
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 0
                  - 1
                  - 1
                  - 1
                  - 1
        required: true
      responses:
        '200':
          description: The answer.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/TwoClassComparison'
                - $ref: '#/components/schemas/ManyClassComparison'
                title: Response Post V1 Compare
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/tune:
    post:
      tags:
      - Recommendations
      summary: Choose C and the class weight
      description: |-
        Forecasts every pair on a grid of C and class weights, each at its own recommended
        threshold, and gives the answer of `/v1/recommend` for the best. Ties go to no weights
        and an ordinary C. Pairs that a real optimiser would fit badly are passed over.
      operationId: post_v1_tune
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TuneRequest'
            examples:
              Logistic regression on a spiked covariance:
                value:
                  dataset:
                    kind: spectrum
                    components:
                    - variance: 25.0
                      dimensions: 10
                      signal: 3.0
                    - variance: 1.0
                      dimensions: 490
                      signal: 1.2
                    n: 1000
                    n_minority: 50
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tuning'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/calibration:
    post:
      tags:
      - Questions
      summary: Forecast miscalibration, and calibrate the score
      description: |-
        Gives the Brier score, calibration error, confidence error and reliability diagram of
        sigmoid(score): as trained, after rebalancing, and after `recalibration`, the slope and
        offset that make the score a probability at the objective's `prevalence`.
      operationId: post_v1_calibration
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Calibration'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/logits:
    post:
      tags:
      - Questions
      summary: Forecast the distributions of training and test scores
      description: |-
        On new data each class's scores are Gaussian. Training pushes its own rows toward their
        margin, which is what overfitting looks like. This gives both distributions, the map
        between them, the share of support vectors and the training errors.

        Send a fitted model's training scores as `observed` to see whether the theory
        describes it.
      operationId: post_v1_logits
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Logits'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/sweep:
    post:
      tags:
      - Questions
      summary: Forecast along one or two inputs
      description: |-
        Gives the forecasts of `/v1/recommend` as columns, for up to 100,000 points, with the
        boundary at which the rows stop being separable. A point with no fit is marked in
        `status` and does not spoil the rest. Ask with `Accept: text/csv` for a row per point.
      operationId: post_v1_sweep
      parameters:
      - name: Prefer
        in: header
        required: false
        schema:
          type: string
          description: '`respond-async` makes a job of the request, whose result is the answer.'
          default: ''
          title: Prefer
        description: '`respond-async` makes a job of the request, whose result is the answer.'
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
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `text/csv`, `image/svg+xml`, `image/png`,
            `application/vnd.vegalite.v6+json`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sweep'
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '202':
          description: A job has been made. Follow `Location` until it has a Sweep as `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
      security:
      - {}
      - key: []
  /v1/plan:
    post:
      tags:
      - Questions
      summary: Find how many rows a target error takes
      description: |-
        Gives the least training set whose error at the recommended threshold reaches
        `target`, or says that none does and gives the floor. Also the learning curve, and
        what 100 more rows of either class would buy. The learner, C included, stays as sent.
      operationId: post_v1_plan
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/multiclass:
    post:
      tags:
      - Questions
      summary: Forecast the errors of K classes, and recommend intercept shifts
      description: |-
        For the summary of a fitted model or of scores, of up to 10,000 classes: the intercept
        shifts that best meet the objective, calibrated probabilities, the errors to expect with
        90% intervals, and the pairs most confused.

        For a profile, or Gaussian classes, the same forecast of a logistic regression that is yet
        to be fitted, with the joint logits of a pair of classes. Where its equations cannot be
        solved the answer is 422, with the code `not_converged`.
      operationId: post_v1_multiclass
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MulticlassForecast'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/high-imbalance:
    post:
      tags:
      - Questions
      summary: Tell whether margin rebalancing is needless, crucial or hopeless
      description: |-
        The phase of the max-margin classifier as the minority's share vanishes, with the
        range of τ that makes both errors vanish (theorem 1.3 of Lyu, Zhou and Zhong).

        Input outside the theorem's assumptions gets the warning `outside_assumptions`. So does
        a dataset that is not separable, or whose errors at its size are far from the limits.
      operationId: post_v1_high_imbalance
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer. By `Accept` it also comes as `image/svg+xml`, `image/png`, `application/vnd.vegalite.v6+json`.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HighImbalance'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/benign-overfitting/classification:
    post:
      tags:
      - Questions
      summary: Tell whether a max-margin classifier overfits noisy labels benignly
      description: |-
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the classifier fits every label. Gives the limit of its leading
        weights, their error, and the most label noise that does no further harm.
      operationId: post_v1_benign_overfitting_classification
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClassificationVerdict'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/benign-overfitting/regression:
    post:
      tags:
      - Questions
      summary: Tell whether a minimum-norm interpolator overfits benignly
      description: |-
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the predictor fits every label. Gives the limit of its leading
        weights and their risk, beside the best weights and theirs.
      operationId: post_v1_benign_overfitting_regression
      requestBody:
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
        required: true
      responses:
        '200':
          description: The answer.
          headers:
            Cache-Status:
              description: '`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegressionVerdict'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/simulations:
    post:
      tags:
      - Jobs
      summary: Check a forecast by experiment
      description: |-
        Starts a job that draws Gaussian datasets of the requested size and really fits the
        learner to each, with its τ, class weights and offsets. The result has the means and
        their standard errors beside the theory, as trained and with each recommended repair.
        For a profile, the rows are drawn from its fitted spectrum.

        A job that would need too much memory or time is refused with `job_too_large`.
      operationId: post_v1_simulations
      requestBody:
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
        required: true
      responses:
        '202':
          description: A job has been made. Follow `Location` until it has a Simulation as `result`.
          headers:
            Location:
              description: '`/v1/jobs/{id}`'
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /v1/advice:
    post:
      tags:
      - Files
      summary: Advise on a file
      description: |-
        What `tauwise advise --json` prints: the errors to expect of a model that is really fitted, or the threshold for a column of scores. Give at most one objective; the default is the balanced error.

        The body is the file itself: `curl --data-binary @data.csv 'http://127.0.0.1:8000/v1/advice?label=y'`.
        It may also be a form with one file, whose other fields can stand in for the query's
        parameters: `curl -F file=@data.csv -F label=y http://127.0.0.1:8000/v1/advice`. The file is delimited text,
        JSON Lines, ARFF, KEEL or LIBSVM, or a workbook, Parquet, NPZ, Stata, SAS or SPSS.

        Categories, dates, free text and gaps become features. A column that looks like a row
        number or an id is left out, and the `Tauwise-Notes` header, a JSON list of sentences, says
        so. The file may be as large as TAUWISE_MAX_UPLOAD_MIB, and hold 25,000,000
        values in 2,000,000 rows and 100,000 columns, and
        512 MiB once unpacked. It is deleted once read.
      operationId: post_v1_advice
      parameters:
      - name: encoding
        in: query
        required: false
        schema:
          type: string
          maxLength: 40
          pattern: ^[\w-]+$
          description: The encoding of a text file, if it is not UTF-8.
          default: utf-8
          title: Encoding
        description: The encoding of a text file, if it is not UTF-8.
      - name: label
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: |-
            The column of labels. With no header, its position from 0; in an NPZ file, the array.
            It may be left out for ARFF, LIBSVM and a file with no header, where it is the usual one.
          examples:
          - y
          title: Label
        description: |-
          The column of labels. With no header, its position from 0; in an NPZ file, the array.
          It may be left out for ARFF, LIBSVM and a file with no header, where it is the usual one.
      - name: exclude
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          description: Columns to leave out, separated by commas. Put a name that has a comma in double
            quotes.
          title: Exclude
        description: Columns to leave out, separated by commas. Put a name that has a comma in double
          quotes.
      - name: keep
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          description: Columns to use as features although they look like ids, groups or the time.
          title: Keep
        description: Columns to use as features although they look like ids, groups or the time.
      - name: groups
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: The column that says which rows belong together, such as one patient's.
          title: Groups
        description: The column that says which rows belong together, such as one patient's.
      - name: time
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: The column that says when each row arose. By default it is the file's only date.
          title: Time
        description: The column that says when each row arose. By default it is the file's only date.
      - name: standardize
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          description: |-
            Whether a linear model's numbers are scaled to variance 1. By default they are where their
            units differ widely.
          title: Standardize
        description: |-
          Whether a linear model's numbers are scaled to variance 1. By default they are where their
          units differ widely.
      - name: decimal_comma
        in: query
        required: false
        schema:
          type: boolean
          description: Read the comma in 1,234 as a decimal mark, where the file leaves that unclear.
          default: false
          title: Decimal Comma
        description: Read the comma in 1,234 as a decimal mark, where the file leaves that unclear.
      - name: cost_ratio
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000000000.0
            minimum: 1.0e-09
          - type: 'null'
          description: Aim at the least cost, when a miss costs this many false alarms.
          title: Cost Ratio
        description: Aim at the least cost, when a miss costs this many false alarms.
      - name: recall
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: 0
          - type: 'null'
          description: Aim to find this share of the positive class.
          title: Recall
        description: Aim to find this share of the positive class.
      - name: false_positive_rate
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: 0
          - type: 'null'
          description: Aim to flag only this share of the other class.
          title: False Positive Rate
        description: Aim to flag only this share of the other class.
      - name: precision
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: 0
          - type: 'null'
          description: Aim at the most recall, with this share of flagged rows positive.
          title: Precision
        description: Aim at the most recall, with this share of flagged rows positive.
      - name: f1
        in: query
        required: false
        schema:
          type: boolean
          description: Aim at the best F1 score.
          default: false
          title: F1
        description: Aim at the best F1 score.
      - name: fbeta
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1000.0
            minimum: 0.001
          - type: 'null'
          description: Aim at the best F score, with recall this many times as important.
          title: Fbeta
        description: Aim at the best F score, with recall this many times as important.
      - name: mcc
        in: query
        required: false
        schema:
          type: boolean
          description: Aim at the best Matthews correlation.
          default: false
          title: Mcc
        description: Aim at the best Matthews correlation.
      - name: flag_rate
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: 0
          - type: 'null'
          description: Aim at the most recall, with only this share of all rows flagged.
          title: Flag Rate
        description: Aim at the most recall, with only this share of all rows flagged.
      - name: linear
        in: query
        required: false
        schema:
          type: boolean
          description: |-
            Fit one linear model, which has coefficients, instead of the more accurate default model.
            `learner`, `C` and `standardize` imply it.
          default: false
          title: Linear
        description: |-
          Fit one linear model, which has coefficients, instead of the more accurate default model.
          `learner`, `C` and `standardize` imply it.
      - name: scores
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          description: |-
            The column of a model's scores on rows that were new to it, or one for each class in the
            labels' sorted order. No model is then fitted: the threshold is for those scores.
          title: Scores
        description: |-
          The column of a model's scores on rows that were new to it, or one for each class in the
          labels' sorted order. No model is then fitted: the threshold is for those scores.
      - name: by
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: A column whose values are subgroups, each of which gets its own errors.
          title: By
        description: A column whose values are subgroups, each of which gets its own errors.
      - name: report
        in: query
        required: false
        schema:
          type: boolean
          description: Also give the page for a reviewer, as `report`.
          default: false
          title: Report
        description: Also give the page for a reviewer, as `report`.
      - name: save
        in: query
        required: false
        schema:
          type: boolean
          description: Also give the fitted model, as `saved_model`.
          default: false
          title: Save
        description: Also give the fitted model, as `saved_model`.
      - name: file_name
        in: query
        required: false
        schema:
          type: string
          maxLength: 1000
          description: How the printed Python refers to the file.
          default: data.csv
          title: File Name
        description: How the printed Python refers to the file.
      - name: learner
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - max_margin
            - logistic
            - hinge
            - squared_hinge
            - square
            type: string
          - type: 'null'
          description: 'A linear model''s loss: max_margin, logistic, hinge, squared_hinge, square. The
            default is logistic.'
          title: Learner
        description: 'A linear model''s loss: max_margin, logistic, hinge, squared_hinge, square. The
          default is logistic.'
      - name: C
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1.0e+18
            minimum: 1.0e-18
          - const: inf
            type: string
          - type: 'null'
          description: As in scikit-learn; inf for no penalty. By default the best is chosen.
          title: C
        description: As in scikit-learn; inf for no penalty. By default the best is chosen.
      - name: class_weight
        in: query
        required: false
        schema:
          anyOf:
          - const: balanced
            type: string
          - type: 'null'
          description: With `C`, train with balanced weights.
          title: Class Weight
        description: With `C`, train with balanced weights.
      - name: positive
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: The label that the objective and `prevalence` refer to. By default it is the rarer
            one.
          title: Positive
        description: The label that the objective and `prevalence` refer to. By default it is the rarer
          one.
      - name: prevalence
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment, if it is not the file's.
          title: Prevalence
        description: The positive class's share in deployment, if it is not the file's.
      - name: confidence
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.5
          - type: 'null'
          description: The chance that a bound holds on new data. The default is 0.9.
          title: Confidence
        description: The chance that a bound holds on new data. The default is 0.9.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/Advice'
                - $ref: '#/components/schemas/MulticlassAdvice'
                title: Response Post V1 Advice
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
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
  /v1/profiles:
    post:
      tags:
      - Files
      summary: Summarise a file into a profile
      description: |-
        Send the answer as the `dataset` of another route. With three labels or more it is a profile for `/v1/multiclass`.

        The body is the file itself: `curl --data-binary @data.csv 'http://127.0.0.1:8000/v1/profiles?label=y'`.
        It may also be a form with one file, whose other fields can stand in for the query's
        parameters: `curl -F file=@data.csv -F label=y http://127.0.0.1:8000/v1/profiles`. The file is delimited text,
        JSON Lines, ARFF, KEEL or LIBSVM, or a workbook, Parquet, NPZ, Stata, SAS or SPSS.

        Categories, dates, free text and gaps become features. A column that looks like a row
        number or an id is left out, and the `Tauwise-Notes` header, a JSON list of sentences, says
        so. The file may be as large as TAUWISE_MAX_UPLOAD_MIB, and hold 25,000,000
        values in 2,000,000 rows and 100,000 columns, and
        512 MiB once unpacked. It is deleted once read.
      operationId: post_v1_profiles
      parameters:
      - name: encoding
        in: query
        required: false
        schema:
          type: string
          maxLength: 40
          pattern: ^[\w-]+$
          description: The encoding of a text file, if it is not UTF-8.
          default: utf-8
          title: Encoding
        description: The encoding of a text file, if it is not UTF-8.
      - name: label
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: |-
            The column of labels. With no header, its position from 0; in an NPZ file, the array.
            It may be left out for ARFF, LIBSVM and a file with no header, where it is the usual one.
          examples:
          - y
          title: Label
        description: |-
          The column of labels. With no header, its position from 0; in an NPZ file, the array.
          It may be left out for ARFF, LIBSVM and a file with no header, where it is the usual one.
      - name: exclude
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          description: Columns to leave out, separated by commas. Put a name that has a comma in double
            quotes.
          title: Exclude
        description: Columns to leave out, separated by commas. Put a name that has a comma in double
          quotes.
      - name: keep
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          description: Columns to use as features although they look like ids, groups or the time.
          title: Keep
        description: Columns to use as features although they look like ids, groups or the time.
      - name: groups
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: The column that says which rows belong together, such as one patient's.
          title: Groups
        description: The column that says which rows belong together, such as one patient's.
      - name: time
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1000
          - type: 'null'
          description: The column that says when each row arose. By default it is the file's only date.
          title: Time
        description: The column that says when each row arose. By default it is the file's only date.
      - name: standardize
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          description: |-
            Whether a linear model's numbers are scaled to variance 1. By default they are where their
            units differ widely.
          title: Standardize
        description: |-
          Whether a linear model's numbers are scaled to variance 1. By default they are where their
          units differ widely.
      - name: decimal_comma
        in: query
        required: false
        schema:
          type: boolean
          description: Read the comma in 1,234 as a decimal mark, where the file leaves that unclear.
          default: false
          title: Decimal Comma
        description: Read the comma in 1,234 as a decimal mark, where the file leaves that unclear.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/Profile'
                - $ref: '#/components/schemas/MulticlassProfile'
                title: Response Post V1 Profiles
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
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
      tags:
      - Files
      summary: List a file's columns
      description: For letting a person pick the `label`. The body is the file, as for `/v1/profiles`.
        It is deleted once its header is found.
      operationId: post_v1_profiles_columns
      parameters:
      - name: encoding
        in: query
        required: false
        schema:
          type: string
          maxLength: 40
          pattern: ^[\w-]+$
          description: The encoding of a text file, if it is not UTF-8.
          default: utf-8
          title: Encoding
        description: The encoding of a text file, if it is not UTF-8.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FileColumns'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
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
  /v1/jobs/{id}:
    get:
      tags:
      - Jobs
      summary: A job's status, progress and result
      description: Only the key that made a job sees it. By default it is kept for an hour.
      operationId: get_v1_jobs_id
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
    delete:
      tags:
      - Jobs
      summary: Cancel a job
      description: Its running parts stop within a second. A job that has ended stays as it is.
      operationId: delete_v1_jobs_id
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '422':
          description: An input is invalid, or the question has no answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        4XX:
          description: The request is malformed, too large, or not allowed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
        '503':
          description: Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDocument'
      security:
      - {}
      - key: []
  /healthz:
    get:
      tags:
      - Operations
      summary: Liveness
      description: Answers as long as the process does, whatever its load.
      operationId: get_healthz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /readyz:
    get:
      tags:
      - Operations
      summary: Readiness
      description: Answers 200 once the solver is loaded, and says whether Redis can be used.
      operationId: get_readyz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
  /metrics:
    get:
      tags:
      - Operations
      summary: Prometheus metrics
      description: Summed over all of this server's workers.
      operationId: get_metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
components:
  schemas:
    Abstention:
      properties:
        between:
          anyOf:
          - prefixItems:
            - anyOf:
              - type: number
              - type: 'null'
            - anyOf:
              - type: number
              - type: 'null'
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: For two classes, pass on a row if low < score ≤ high. A null end is infinite.
        margin:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            For more, accept a row if its largest shifted score leads the next by this much or more.
            It is null if no row is accepted.
        accepted:
          $ref: '#/components/schemas/Estimate'
          description: The share of all rows that is accepted.
        accuracy:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          description: The share of those that is predicted rightly; null if none is accepted.
        classes:
          items:
            $ref: '#/components/schemas/AcceptedClass'
          type: array
          description: From the rarest class up.
      type: object
      required:
      - between
      - margin
      - accepted
      - accuracy
      - classes
      description: Accept the prediction where the model is sure enough, and pass the other rows to a
        person.
    AcceptedClass:
      properties:
        label:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          description: For two classes, `minority` or `majority`.
        accepted:
          $ref: '#/components/schemas/Estimate'
          description: The share of its rows that is accepted.
        recall:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          description: The share of those that is predicted rightly; null if none is accepted.
      type: object
      required:
      - label
      - accepted
      - recall
      description: How one class fares. An accuracy can be reached while a rare class is never found.
    AccuracyObjective:
      properties:
        kind:
          type: string
          const: accuracy
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        at_least:
          type: number
          maximum: 1.0
          minimum: 0.0
          description: The share of the accepted rows that must be right.
      additionalProperties: false
      type: object
      required:
      - kind
      - at_least
      description: 'Abstention: decide the most rows on which a fitted model reaches a required accuracy.'
    Advice:
      properties:
        regime:
          anyOf:
          - type: string
            enum:
            - separable
            - non_separable
          - type: 'null'
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        parameters:
          anyOf:
          - $ref: '#/components/schemas/Parameters'
          - type: 'null'
        scores:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
        auc:
          type: number
        errors:
          $ref: '#/components/schemas/Errors'
        recommended:
          $ref: '#/components/schemas/RecommendedForFile'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        model:
          anyOf:
          - $ref: '#/components/schemas/ModelToTrain'
          - type: 'null'
        preparation:
          $ref: '#/components/schemas/Preparation'
        aim:
          type: string
        notes:
          items:
            type: string
          type: array
        question:
          additionalProperties: true
          type: object
        profile:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        dataset:
          $ref: '#/components/schemas/TwoClasses'
        plain:
          anyOf:
          - $ref: '#/components/schemas/PlainTraining'
          - type: 'null'
        theory_agrees:
          anyOf:
          - type: boolean
          - type: 'null'
          description: |-
            Whether the theory foretold this fit's threshold and error. If not, do not rely on
            `recommended.training` or `recommended.tau`. Null where no model was fitted.
        training_change:
          anyOf:
          - $ref: '#/components/schemas/TrainingChange'
          - type: 'null'
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
        saved_model:
          anyOf:
          - type: string
          - type: 'null'
        report:
          anyOf:
          - type: string
          - type: 'null'
        subgroups:
          anyOf:
          - additionalProperties:
              additionalProperties: true
              type: object
            type: object
          - type: 'null'
        suspect_rows:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
        members:
          anyOf:
          - items:
              $ref: '#/components/schemas/Member'
            type: array
          - type: 'null'
        linear:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
      type: object
      required:
      - regime
      - separability_threshold
      - learner
      - objective
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      - model
      - preparation
      - aim
      - notes
      - question
      - profile
      - dataset
      - plain
      - theory_agrees
      - training_change
      description: For two labels. A fitted model's scores rise toward the minority.
    Axis:
      properties:
        input:
          type: string
          enum:
          - pi
          - n
          - n_minority
          - d
          - delta
          - signal
          - tau
          - C
        values:
          items:
            type: number
          type: array
        scale:
          type: string
          enum:
          - linear
          - log
          description: 'How to draw it. Default: `"linear"`.'
      type: object
      required:
      - input
      - values
      description: One input, and the values that it takes.
    BalancedErrorObjective:
      properties:
        kind:
          type: string
          const: balanced_error
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
      additionalProperties: false
      type: object
      description: The least mean of the two class errors.
    BatchAnswer:
      properties:
        results:
          items:
            anyOf:
            - $ref: '#/components/schemas/Recommendation'
            - $ref: '#/components/schemas/Unanswered'
          type: array
          description: In the order of the requests.
      type: object
      required:
      - results
      description: One result for each request.
    BatchRequest:
      properties:
        requests:
          items:
            properties:
              dataset:
                oneOf:
                - $ref: '#/components/schemas/IsotropicInput'
                - $ref: '#/components/schemas/SpectrumInput'
                - $ref: '#/components/schemas/Profile'
                - $ref: '#/components/schemas/HeldOutScores'
                title: Dataset
                description: |-
                  The training data: `isotropic` (the default kind), `spectrum` or `profile`. Or `scores`, the
                  summary of a fitted model, for which `learner` is not needed and changes nothing.
              learner:
                anyOf:
                - $ref: '#/components/schemas/LearnerInput'
                - type: 'null'
                description: How the model is trained. The default is `auto`; a profile needs an explicit
                  learner.
              objective:
                anyOf:
                - oneOf:
                  - $ref: '#/components/schemas/BalancedErrorObjective'
                  - $ref: '#/components/schemas/CostObjective'
                  - $ref: '#/components/schemas/RecallObjective'
                  - $ref: '#/components/schemas/FalsePositiveRateObjective'
                  - $ref: '#/components/schemas/PrecisionObjective'
                  - $ref: '#/components/schemas/F1Objective'
                  - $ref: '#/components/schemas/FbetaObjective'
                  - $ref: '#/components/schemas/MccObjective'
                  - $ref: '#/components/schemas/FlagRateObjective'
                  - $ref: '#/components/schemas/AccuracyObjective'
                - type: 'null'
                title: Objective
                description: What the recommendation should achieve. The default is the least balanced
                  error.
            additionalProperties: false
            type: object
            required:
            - dataset
            title: RecommendRequest
            description: A learner trained on a dataset, or a model that is already fitted, and an objective.
          type: array
          maxItems: 10000
          description: Bodies of `POST /v1/recommend`.
      additionalProperties: false
      type: object
      required:
      - requests
      description: Independent requests.
    BenignClassificationRequest:
      properties:
        x:
          items:
            items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 50
            minItems: 1
          type: array
          maxItems: 5000
          minItems: 1
          description: |-
            Each point's leading coordinates, 50,000 numbers at most.
            For an intercept, add a constant one.
        y:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 5000
          minItems: 1
          description: Each point's label.
        tail_norm:
          anyOf:
          - oneOf:
            - items:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: array
              maxItems: 5000
              minItems: 1
            - type: number
              maximum: 1000000000.0
              minimum: 1.0e-09
          - type: 'null'
          description: The length of each point's remaining coordinates, or one for all. The default is
            1.
        weight:
          anyOf:
          - oneOf:
            - items:
                type: number
                maximum: 1000000000000.0
                minimum: 0.0
              type: array
              maxItems: 5000
              minItems: 1
            - type: number
              maximum: 1000000000000.0
              minimum: 0.0
          - type: 'null'
          description: How likely each point is, in any unit. With one number or none they are equally
            likely.
        m:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            minimum: 1.0
          - type: 'null'
          description: The number of training rows. By default the answer is the limit of many.
        label_noise:
          type: number
          exclusiveMaximum: 0.5
          minimum: 0.0
          description: The probability that a label is flipped.
      additionalProperties: false
      type: object
      required:
      - x
      - y
      - label_noise
      description: Points with their clean labels, each +1 or −1.
    BenignRegressionRequest:
      properties:
        x:
          items:
            items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 50
            minItems: 1
          type: array
          maxItems: 5000
          minItems: 1
          description: |-
            Each point's leading coordinates, 50,000 numbers at most.
            For an intercept, add a constant one.
        y:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 5000
          minItems: 1
          description: Each point's label.
        tail_norm:
          anyOf:
          - oneOf:
            - items:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: array
              maxItems: 5000
              minItems: 1
            - type: number
              maximum: 1000000000.0
              minimum: 1.0e-09
          - type: 'null'
          description: The length of each point's remaining coordinates, or one for all. The default is
            1.
        weight:
          anyOf:
          - oneOf:
            - items:
                type: number
                maximum: 1000000000000.0
                minimum: 0.0
              type: array
              maxItems: 5000
              minItems: 1
            - type: number
              maximum: 1000000000000.0
              minimum: 0.0
          - type: 'null'
          description: How likely each point is, in any unit. With one number or none they are equally
            likely.
        m:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            minimum: 1.0
          - type: 'null'
          description: The number of training rows. By default the answer is the limit of many.
        link:
          type: string
          enum:
          - identity
          - leaky_relu
          - sigmoid
          - tanh
          - exp
          description: 'The prediction is link(x·w). Default: `"identity"`.'
        loss:
          type: string
          enum:
          - square
          - absolute
          - huber
          description: 'For an error e: e², |e|, or Huber''s e²/2 that turns linear at `huber_delta`.
            Default: `"square"`.'
        negative_slope:
          type: number
          maximum: 1000000.0
          minimum: 1.0e-06
          description: 'For `leaky_relu`, its slope below 0. Default: `0.1`.'
        huber_delta:
          type: number
          maximum: 1000000000000.0
          minimum: 1.0e-09
          description: 'For `huber`, the error at which it turns linear. Default: `1.0`.'
      additionalProperties: false
      type: object
      required:
      - x
      - y
      description: Points with their labels. For label noise, repeat a point with each label that it takes.
    Calibration:
      properties:
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
          description: The learner, with every default resolved; null for a summary of scores.
        prevalence:
          type: number
          description: The minority's share in deployment, at which everything here is measured.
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
      type: object
      required:
      - learner
      - prevalence
      - as_trained
      - rebalanced
      - recalibrated
      - recalibration
      - warnings
      description: |-
        The confidence is sigmoid(score); for `max_margin`, of the score at norm 1.

        A score that is a probability is its own confidence.
    Candidate:
      properties:
        difference:
          $ref: '#/components/schemas/Estimate'
          description: Its `measure` less the best's. All candidates' intervals hold together 90% of the
            time.
        worse:
          type: boolean
          description: Whether that interval leaves out 0.
      type: object
      required:
      - difference
      - worse
      description: One model beside the best.
    Caveat:
      properties:
        code:
          type: string
          description: A stable name, such as `few_minority_rows` or `no_signal`.
        message:
          type: string
          description: What it means and what to do.
      type: object
      required:
      - code
      - message
      description: Something to know before acting on the answer.
    ClassLogits:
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
      type: object
      required:
      - training
      - test
      - transport
      - support_vectors
      - observed
      description: What is forecast for one class.
    ClassScores:
      properties:
        independent_rows:
          type: number
          maximum: 1000000000000.0
          minimum: 1.0
          description: The number of independent rows that would tell as much. Groups and weights lower
            it.
        scores:
          items:
            type: number
            maximum: 1.0e+100
            minimum: -1.0e+100
          type: array
          maxItems: 512
          minItems: 1
          description: A tie is given as its first row and its last.
        positions:
          items:
            type: number
            maximum: 1.0
            minimum: 0.0
          type: array
          maxItems: 512
          minItems: 1
          description: For each score, the share of the class's weight below its row, plus half the row's
            own.
        training_mean:
          anyOf:
          - type: number
            maximum: 1.0e+100
            minimum: -1.0e+100
          - type: 'null'
          description: The mean of the scores that the model gives these rows, having been trained on
            them.
        period_error:
          type: number
          maximum: 100.0
          minimum: 0.0
          description: |-
            For rows in time, the standard error that the next period adds to the probit of the class's
            error. Default: `0`.
      additionalProperties: false
      type: object
      required:
      - independent_rows
      - scores
      - positions
      description: Some of one class's scores, from the lowest up. The outermost rows are all there.
    ClassWeights:
      properties:
        minority:
          type: number
          maximum: 1000000000.0
          minimum: 1.0e-09
        majority:
          type: number
          maximum: 1000000000.0
          minimum: 1.0e-09
      additionalProperties: false
      type: object
      required:
      - minority
      - majority
      description: The weight of each class's rows in the summed loss. They are not normalised.
    ClassificationVerdict:
      properties:
        limit_weights:
          items:
            type: number
          type: array
          description: Its weights on the leading coordinates, with the margins at ±1; for `m` rows, if
            given.
        clean_error:
          type: number
          description: Their error on clean labels. A point on the boundary counts half, as its tail decides.
        error:
          type: number
          description: Their error on noisy labels.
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
      type: object
      required:
      - limit_weights
      - clean_error
      - error
      - excess_error
      - benign
      - noise_tolerance
      - warnings
      description: The limit of the max-margin classifier that fits every noisy label.
    ColumnUse:
      properties:
        name:
          type: string
        use:
          type: string
          enum:
          - label
          - groups
          - time
          - number
          - category
          - date
          - text
          - list
          - left_out
          - excluded
          description: '`left_out` is tauwise''s choice, which a note explains and `keep` may undo.'
      type: object
      required:
      - name
      - use
    Columns:
      properties:
        status:
          items:
            type: string
          type: array
          description: '`ok`, or the code with which `/v1/recommend` would refuse the point.'
        regime:
          items:
            anyOf:
            - type: string
              enum:
              - separable
              - non_separable
            - type: 'null'
          type: array
          description: With the learner `auto`, separable points are max-margin and the others logistic.
        separability_threshold:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          description: The n/d below which the rows are separable. It is given with or without a fit.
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
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          description: As trained, at a threshold of 0, like `majority_error` and `balanced_error`.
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
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          description: The recommended threshold; null also where it is infinite.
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
          description: 'The recommended τ. This and the three errors after it come with `include: ["tau"]`.'
        tau_minority_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        tau_majority_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        tau_balanced_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          description: 'As in `/v1/calibration`. This and the rest come with `include: ["calibration"]`.'
        modified_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        calibration_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        confidence_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        rebalanced_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        rebalanced_modified_mse:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        rebalanced_calibration_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
        rebalanced_confidence_error:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
      type: object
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
      description: |-
        A value for each point, with the last axis varying fastest.

        Where `status` is not `ok` there is no fit, and the forecasts are null. Each forecast has the
        meaning that it has in `/v1/recommend`.
    CompareRequest:
      properties:
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - $ref: '#/components/schemas/MulticlassObjective'
          - type: 'null'
          description: As in `/v1/recommend` for two classes, and as in `/v1/multiclass` for more.
        labels:
          items:
            anyOf:
            - type: integer
              exclusiveMaximum: 9.223372036854776e+18
              exclusiveMinimum: -9.223372036854776e+18
            - type: string
            - type: boolean
            - type: number
            - type: 'null'
          type: array
          maxItems: 2000000
          minItems: 1
          description: 'Each row''s class: a number, a text or a Boolean.'
        groups:
          anyOf:
          - items:
              anyOf:
              - type: integer
                exclusiveMaximum: 9.223372036854776e+18
                exclusiveMinimum: -9.223372036854776e+18
              - type: string
              - type: boolean
              - type: number
              - type: 'null'
            type: array
            maxItems: 2000000
            minItems: 1
          - type: 'null'
          description: The patient, speaker or other source of each row. The intervals then count groups.
        weights:
          anyOf:
          - items:
              type: number
              maximum: 1.0e+100
              minimum: 0.0
            type: array
            maxItems: 2000000
            minItems: 1
          - type: 'null'
          description: How much each row's error counts.
        scores:
          additionalProperties:
            anyOf:
            - items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
              maxItems: 2000000
              minItems: 1
            - items:
                items:
                  type: number
                  maximum: 1.0e+100
                  minimum: -1.0e+100
                type: array
                maxItems: 2000000
                minItems: 1
              type: array
              maxItems: 2000000
              minItems: 1
          propertyNames:
            maxLength: 200
          type: object
          maxProperties: 100
          minProperties: 2
          description: By each candidate's name, its scores as in `/v1/threshold`.
        cross_validated:
          type: boolean
          description: |-
            Whether each row helped to train the models that scored the others. That can double the
            variance of a difference. Give false for a separate validation set, for narrower intervals. Default: `true`.
      additionalProperties: false
      type: object
      required:
      - labels
      - scores
      description: Several models' scores of the same rows, on which none was trained, and the rows' labels.
    ComponentInput:
      properties:
        variance:
          type: number
          maximum: 1.0e+18
          minimum: 1.0e-18
          description: The noise variance along each of these dimensions.
        dimensions:
          type: number
          maximum: 1000000000.0
          minimum: 1.0
          description: How many dimensions there are.
        signal:
          type: number
          maximum: 100000000000.0
          minimum: 0.0
          description: Half the distance between the class means within them, in the features' own units.
      additionalProperties: false
      type: object
      required:
      - variance
      - dimensions
      - signal
      description: Dimensions that share one noise variance.
    Confidence:
      properties:
        mse:
          type: number
          description: 'The Brier score: the mean squared gap between the confidence and the 0-or-1 label.'
        modified_mse:
          type: number
          description: '`mse` less that of always answering the prevalence; below 0 is better than doing
            so.'
        calibration_error:
          type: number
          description: The mean squared gap to the minority's share of the rows with the same confidence.
        confidence_error:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            The mean squared gap to the true probability given all the features; null for a summary of
            scores, which says nothing of them.
        reliability:
          $ref: '#/components/schemas/Reliability'
      type: object
      required:
      - mse
      - modified_mse
      - calibration_error
      - confidence_error
      - reliability
      description: How good one way of turning the score into a probability is, on new data.
    ConfusedPair:
      properties:
        label:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
        predicted:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
        share:
          type: number
          description: The share of the first class's rows that is predicted as the second.
      type: object
      required:
      - label
      - predicted
      - share
      description: A class, and another that its rows are taken for.
    CostObjective:
      properties:
        kind:
          type: string
          const: cost
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        false_negative:
          type: number
          maximum: 1000000000.0
          minimum: 1.0e-09
          description: The cost of missing a row of the positive class.
        false_positive:
          type: number
          maximum: 1000000000.0
          minimum: 1.0e-09
          description: The cost of flagging a row of the other class.
      additionalProperties: false
      type: object
      required:
      - kind
      - false_negative
      - false_positive
      description: The least expected cost. Only the ratio of the two costs moves the recommendation.
    Curve:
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
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          description: The target's measure at the recommended threshold; null where there is no fit.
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
      type: object
      required:
      - n
      - n_minority
      - error
      - low
      - high
      description: The learning curve, as columns. It covers the present size and the planned one.
    Distribution:
      properties:
        mean:
          type: number
        std:
          type: number
        error:
          type: number
          description: The share on the wrong side of 0.
        score:
          items:
            type: number
          type: array
          description: Rising points that cover the distribution.
        density:
          items:
            type: number
          type: array
          description: At each `score`. It integrates to 1 less the point mass's share.
        point_mass:
          anyOf:
          - $ref: '#/components/schemas/PointMass'
          - type: 'null'
          description: The training rows that lie exactly on the margin, for `max_margin` and `hinge`.
      type: object
      required:
      - mean
      - std
      - error
      - score
      - density
      - point_mass
      description: One class's scores.
    ErrorIntervals:
      properties:
        minority:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
        majority:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
        balanced:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
        precision:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: Null where the precision is. Like `flag_rate`, it takes the prevalence as known.
        flag_rate:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
      type: object
      required:
      - minority
      - majority
      - balanced
      - precision
      - flag_rate
      description: 90% intervals, each as [low, high].
    Errors:
      properties:
        minority:
          type: number
          description: The share of minority rows that are misclassified.
        majority:
          type: number
          description: The share of majority rows that are misclassified.
        balanced:
          type: number
          description: The mean of the two class errors.
        overall:
          type: number
          description: The share of all rows misclassified, at the prevalence in deployment.
        precision:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            The positive class's share of the rows predicted as it, at the prevalence in deployment;
            null if none is.
        flag_rate:
          type: number
          description: The share of all rows predicted as the positive class, at the prevalence in deployment.
        objective:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            The value of the chosen objective, which the answer's `objective.measure` names. A cost is
            per row, in the units of the request. It is null only for a precision that is.
        interval:
          anyOf:
          - $ref: '#/components/schemas/ErrorIntervals'
          - type: 'null'
          description: For real data, 90% intervals; otherwise null.
      type: object
      required:
      - minority
      - majority
      - balanced
      - overall
      - precision
      - flag_rate
      - objective
      - interval
      description: Expected errors on new data, as fractions from 0 to 1.
    Estimate:
      properties:
        value:
          type: number
        low:
          type: number
        high:
          type: number
      type: object
      required:
      - value
      - low
      - high
      description: A value, with its 90% interval.
    Exponents:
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
      type: object
      required:
      - a
      - b
      - c
      description: π = d^−a, signal² = d^b and n = d^(c+1).
    F1Objective:
      properties:
        kind:
          type: string
          const: f1
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
      additionalProperties: false
      type: object
      required:
      - kind
      description: The greatest F1 score of the positive class.
    FalsePositiveRateObjective:
      properties:
        kind:
          type: string
          const: false_positive_rate
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        at_most:
          type: number
          maximum: 1.0
          minimum: 0.0
          description: The share of the other class's rows that may be flagged.
      additionalProperties: false
      type: object
      required:
      - kind
      - at_most
      description: The greatest recall within a false-positive rate.
    FbetaObjective:
      properties:
        kind:
          type: string
          const: fbeta
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        beta:
          type: number
          maximum: 1000.0
          minimum: 0.001
          description: How many times as much recall matters as precision.
      additionalProperties: false
      type: object
      required:
      - kind
      - beta
      description: The greatest Fβ score of the positive class.
    FileColumns:
      properties:
        columns:
          items:
            type: string
          type: array
          description: |-
            The names of its columns in order: their positions from 0 if it has no header, and for an
            NPZ file the names of its arrays.
      type: object
      required:
      - columns
      description: What a file offers as its `label`.
    FlagRateObjective:
      properties:
        kind:
          type: string
          const: flag_rate
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        at_most:
          type: number
          maximum: 1.0
          minimum: 0.0
          description: The share of all rows that may be flagged.
      additionalProperties: false
      type: object
      required:
      - kind
      - at_most
      description: The greatest recall within a review budget.
    Gaussian:
      properties:
        mean:
          type: number
        std:
          type: number
      type: object
      required:
      - mean
      - std
      description: The distribution of one class's scores.
    GroupsUsed:
      properties:
        column:
          type: string
        count:
          type: integer
      type: object
      required:
      - column
      - count
    Health:
      properties:
        status:
          type: string
          const: ok
      type: object
      description: The process is alive.
    HeldOutLogits:
      properties:
        kind:
          type: string
          const: multiclass_scores
        version:
          type: integer
          const: 1
          description: The version of this format.
        method:
          type: string
          maxLength: 40
          description: How the logits were held out. The rougher ways get wider intervals.
        probabilities:
          type: boolean
          description: Whether the logits are log(probability + 1e-6).
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
          maxItems: 10000
          minItems: 3
          description: The classes, in the order of the other lists.
        counts:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: 1.0
          type: array
          maxItems: 10000
          minItems: 3
          description: Rows of each class.
        shares:
          items:
            type: number
            maximum: 1.0
            minimum: 1.0e-12
          type: array
          maxItems: 10000
          minItems: 3
          description: How common each class is, by weight.
        distinct_counts:
          anyOf:
          - items:
              type: number
              maximum: 1000000000000.0
              minimum: 1.0
            type: array
            maxItems: 10000
            minItems: 3
          - type: 'null'
          description: Rows of each class without the copies, if there are any.
        shares_in_doubt:
          type: boolean
          description: 'Whether the weights may be for training only, so that a cost needs `priors`. Default:
            `false`.'
        step:
          type: number
          maximum: 1.0e+100
          minimum: 1.0e-100
          description: The unit of `means`, `spreads` and `leads`.
        means:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 10000
          minItems: 3
          description: The mean of each class's logit over the other classes' rows.
        spreads:
          items:
            type: number
            maximum: 100000.0
            minimum: 0.1
          type: array
          maxItems: 10000
          minItems: 3
          description: Its standard deviation there.
        stands_for:
          items:
            type: number
            maximum: 10000.0
            minimum: 1.0
          type: array
          maxItems: 19
          minItems: 1
          description: For each of a row's competing classes in turn, how many classes it stands for.
        classes:
          items:
            type: integer
            exclusiveMaximum: 20000.0
            minimum: 0.0
          type: array
          maxItems: 20000
          minItems: 1
          description: The position in `labels` of each sampled row's class.
        groups:
          anyOf:
          - items:
              type: integer
              exclusiveMaximum: 20000.0
              minimum: 0.0
            type: array
            maxItems: 20000
            minItems: 1
          - type: 'null'
          description: A number shared by the sampled rows of one group.
        weights:
          anyOf:
          - items:
              type: number
              maximum: 1.0
              minimum: 1.0e-12
            type: array
            maxItems: 20000
            minItems: 1
          - type: 'null'
          description: How much each sampled row counts.
        rivals:
          items:
            type: integer
            exclusiveMaximum: 20000.0
            minimum: 0.0
          type: array
          maxItems: 380000
          minItems: 1
          description: The positions of the first row's competing classes, then the second row's, and
            so on.
        leads:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 380000
          minItems: 1
          description: Each competing class's logit less that of the row's own.
        period_error:
          type: number
          maximum: 100.0
          minimum: 0.0
          description: 'For rows in time, the standard error that the next period adds to the probit of
            an error. Default: `0`.'
      additionalProperties: false
      type: object
      required:
      - kind
      - version
      - method
      - probabilities
      - labels
      - counts
      - shares
      - step
      - means
      - spreads
      - stands_for
      - classes
      - groups
      - weights
      - rivals
      - leads
      description: |-
        What `tauwise.summarize` with a model, or `tauwise.summarize_scores`, returned for three or
        more labels: a sample of rows, each with a few of the classes that compete with its own.
    HeldOutScores:
      properties:
        kind:
          type: string
          const: scores
        version:
          type: integer
          const: 1
          description: The version of this format.
        method:
          anyOf:
          - type: string
            maxLength: 100
          - type: 'null'
          description: How the scores were held out. It changes nothing in the answer.
        labels:
          anyOf:
          - $ref: '#/components/schemas/Labels'
          - type: 'null'
        above:
          type: string
          enum:
          - minority
          - majority
          description: 'The class toward which the scores rise: the later label.'
        probabilities:
          type: boolean
          description: Whether the scores are probabilities, which the model as trained thresholds at
            a half.
        n_minority:
          type: integer
          maximum: 1000000000000.0
          minimum: 1.0
          description: Rows of the minority class.
        n_majority:
          type: integer
          maximum: 1000000000000.0
          minimum: 1.0
          description: Rows of the majority class.
        prevalence:
          type: number
          exclusiveMaximum: 1.0
          exclusiveMinimum: 0.0
          description: The minority's share of the rows' weight.
        prevalence_in_doubt:
          type: boolean
          description: |-
            Whether the weights may be for training only, so that an objective that depends on the
            prevalence has to give it. Default: `false`.
        minority:
          $ref: '#/components/schemas/ClassScores'
        majority:
          $ref: '#/components/schemas/ClassScores'
        period_shift:
          type: number
          maximum: 100.0
          minimum: 0.0
          description: |-
            For rows in time, the standard error of a shift of all the next period's scores, as a share
            of a class's spread. Default: `0`.
      additionalProperties: false
      type: object
      required:
      - kind
      - version
      - above
      - probabilities
      - n_minority
      - n_majority
      - prevalence
      - minority
      - majority
      description: What `tauwise.summarize` returned for a model, or `summarize_scores`, unchanged.
    HighImbalance:
      properties:
        phase:
          anyOf:
          - type: string
            enum:
            - high_signal
            - moderate_signal
            - low_signal
            - boundary
          - type: 'null'
          description: |-
            `high_signal` if a − c < b, `low_signal` if a − c > 2b, `moderate_signal` between, and
            `boundary` on either line. Null if the theorem says nothing; a warning then gives the reason.
        exponents:
          $ref: '#/components/schemas/Exponents'
        tau_exponent:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: Both errors vanish if τ = d^r with r inside this range; null if none is known to
            work.
        tau_range:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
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
      type: object
      required:
      - phase
      - exponents
      - tau_exponent
      - tau_range
      - errors
      - diagram
      - warnings
      description: Whether margin rebalancing is needless, crucial or hopeless as the dimension grows.
    HighImbalanceRequest:
      properties:
        a:
          anyOf:
          - type: number
            maximum: 100.0
            minimum: -100.0
          - type: 'null'
          description: The minority's share falls as d^−a.
        b:
          anyOf:
          - type: number
            maximum: 100.0
            minimum: -100.0
          - type: 'null'
          description: The squared signal grows as d^b.
        c:
          anyOf:
          - type: number
            maximum: 100.0
            minimum: -100.0
          - type: 'null'
          description: The number of rows grows as d^(c+1).
        dataset:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/IsotropicInput'
            - $ref: '#/components/schemas/SpectrumInput'
            - $ref: '#/components/schemas/Profile'
          - type: 'null'
          description: As in /v1/recommend, with `n` and `d` rather than `delta`.
      additionalProperties: false
      type: object
      description: The exponents `a`, `b` and `c`, or a dataset to take them from.
    IsotropicInput:
      properties:
        kind:
          type: string
          const: isotropic
        n:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Training rows of both classes together. Give `n` and `d`, or `delta`.
        d:
          anyOf:
          - type: number
            maximum: 1000000000.0
            minimum: 1.0
          - type: 'null'
          description: The number of features.
        delta:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            minimum: 1.0e-09
          - type: 'null'
          description: n/d, in place of `n` and `d`; only for a learner with no `C`.
        pi:
          anyOf:
          - type: number
            maximum: 0.5
            minimum: 1.0e-09
          - type: 'null'
          description: |-
            The minority's share of the training rows. Give this or `n_minority`.
            The count n·π is not rounded, and must be at least 2.
        n_minority:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Training rows of the minority class.
        signal:
          anyOf:
          - type: number
            maximum: 100.0
            minimum: 0.0
          - type: 'null'
          description: |-
            Half the distance between the class means, in noise standard deviations.
            Give this or `auc`.
        auc:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 0.5
          - type: 'null'
          description: The area under the ideal classifier's ROC curve, Φ(√2·signal).
      additionalProperties: false
      type: object
      description: Two Gaussian classes whose noise has variance 1 in every direction, which matters for
        `C`.
    Job:
      properties:
        id:
          type: string
          description: Ask for `/v1/jobs/{id}` to follow it.
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        progress:
          type: number
          description: The share of the work that is done, from 0 to 1; 0 again if it fails or is cancelled.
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
      type: object
      required:
      - id
      - status
      - progress
      - result
      - problem
      description: Work that goes on after its request has been answered.
    JointLogits:
      properties:
        pair:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
          description: The classes whose logits are the first and the second coordinate.
        classes:
          items:
            $ref: '#/components/schemas/PairLogits'
          type: array
          description: The rows of each of those two classes.
      type: object
      required:
      - pair
      - classes
      description: |-
        The joint distribution of two classes' logits, as in figure 9 of Lyu, Zhou and Zhong.

        All K logits sum to 0, as scikit-learn's do.
    Labels:
      properties:
        minority:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
        majority:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
      additionalProperties: false
      type: object
      required:
      - minority
      - majority
      description: The two classes' labels in the data, by which an objective can name its positive class.
    Learner:
      properties:
        kind:
          type: string
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          description: 'The loss. In an answer, `auto` has been replaced by the learner that it chose.
            Default: `"auto"`.'
        C:
          anyOf:
          - type: number
          - type: 'null'
          description: Inverse strength of the penalty, as in scikit-learn; null for no penalty.
        tau:
          type: number
          description: 'The margin ratio that the model is trained with. Default: `1.0`.'
        class_weight:
          anyOf:
          - $ref: '#/components/schemas/PerClass'
          - type: string
            const: balanced
          description: 'The weight of each class''s rows. In an answer, `balanced` has been replaced by
            numbers. Default: `{"minority":1.0,"majority":1.0}`.'
        offsets:
          $ref: '#/components/schemas/PerClass'
          description: 'Additive margins, in score units. Default: `{"minority":0.0,"majority":0.0}`.'
        estimator:
          anyOf:
          - type: string
          - type: 'null'
          description: |-
            In an answer, the scikit-learn constructor for which the threshold holds, as Python text.
            Fit it to labels that are 1 for the minority and 0 for the majority. It is null where
            scikit-learn cannot train the learner: with a τ or offsets, or for a hinge with no penalty.
      type: object
      description: Minimises Σ weight·loss((y·f(x) − offset)/scale) + |β|²/(2C); the minority's scale
        is τ.
    LearnerInput:
      properties:
        kind:
          type: string
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          description: 'The loss. `auto` is max-margin on separable data, and otherwise unpenalised logistic.
            Default: `"auto"`.'
        C:
          anyOf:
          - type: number
            maximum: 1.0e+18
            minimum: 1.0e-18
          - type: 'null'
          description: |-
            As in scikit-learn: training minimises the summed loss plus |β|²/(2C). The four losses
            require it, and null means no penalty. `auto` and `max_margin` refuse it.
        tau:
          type: number
          maximum: 1000.0
          minimum: 0.001
          description: 'The margin ratio in training: the minority''s margin over the majority''s. Default:
            `1.0`.'
        class_weight:
          anyOf:
          - oneOf:
            - type: string
              const: balanced
            - $ref: '#/components/schemas/ClassWeights'
          - type: 'null'
          description: '`balanced` is n/(2·n_class), as in scikit-learn. By default every row has weight
            1.'
        offsets:
          anyOf:
          - $ref: '#/components/schemas/Offsets'
          - type: 'null'
          description: By default there are none.
        estimator:
          anyOf:
          - type: string
          - type: 'null'
          description: Ignored. It is accepted so that an answer's `learner` can be sent back as it is.
      additionalProperties: false
      type: object
      description: A linear classifier with an unpenalised intercept.
    LimitingErrors:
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
      type: object
      required:
      - minority
      - majority
      - balanced
      description: Errors as d grows; null where the theorem does not say.
    Logits:
      properties:
        regime:
          type: string
          enum:
          - separable
          - non_separable
        learner:
          $ref: '#/components/schemas/Learner'
          description: The learner, with every default resolved.
        norm:
          type: number
          description: The length of β. Scores divided by it are in the units of the paper's figure 1.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          description: The recommended threshold; null when it is infinite.
        minority:
          $ref: '#/components/schemas/ClassLogits'
        majority:
          $ref: '#/components/schemas/ClassLogits'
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
      type: object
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
      description: |-
        Scores are in the units of scikit-learn's `decision_function`, and rise toward the minority.

        For `max_margin` the margins lie at −1 and +τ.
    LogitsRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
        observed:
          anyOf:
          - $ref: '#/components/schemas/ObservedScores'
          - type: 'null'
          description: Training scores to compare with the forecast, up to 100,000 for each class.
      additionalProperties: false
      type: object
      required:
      - dataset
      description: A learner trained on a dataset, and optionally the scores that it really gave.
    ManyClassComparison:
      properties:
        best:
          type: string
        measure:
          type: string
        candidates:
          additionalProperties:
            $ref: '#/components/schemas/Candidate'
          type: object
        optimism:
          type: number
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        counts:
          items:
            type: number
          type: array
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
        confusion:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
        recommended:
          $ref: '#/components/schemas/Shifts'
        calibration:
          $ref: '#/components/schemas/SoftmaxCalibration'
        logits:
          anyOf:
          - $ref: '#/components/schemas/JointLogits'
          - type: 'null'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        summary:
          $ref: '#/components/schemas/HeldOutLogits'
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
      type: object
      required:
      - best
      - measure
      - candidates
      - optimism
      - labels
      - counts
      - errors
      - confusion
      - recommended
      - calibration
      - logits
      - warnings
      - summary
      description: The best of several models of many classes.
    ManyClassDecision:
      properties:
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        counts:
          items:
            type: number
          type: array
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
        confusion:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
        recommended:
          $ref: '#/components/schemas/Shifts'
        calibration:
          $ref: '#/components/schemas/SoftmaxCalibration'
        logits:
          anyOf:
          - $ref: '#/components/schemas/JointLogits'
          - type: 'null'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        summary:
          $ref: '#/components/schemas/HeldOutLogits'
          description: Keep it as the `dataset` of `/v1/monitor`, or of `/v1/multiclass` with another
            objective.
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
      type: object
      required:
      - labels
      - counts
      - errors
      - confusion
      - recommended
      - calibration
      - logits
      - warnings
      - summary
      description: The answer of `/v1/multiclass`, for the summary of the scores.
    ManyClassMonitoring:
      properties:
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        shares:
          items:
            $ref: '#/components/schemas/Estimate'
          type: array
          description: Each class's share of the new rows, in the order of `labels`.
        recommended:
          $ref: '#/components/schemas/Shifts'
          description: The shifts that meet the objective at those shares.
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
          description: Under the objective `accuracy`, the rows to decide now.
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
          description: '`scores_drifted` says that more than the shares has changed.'
      type: object
      required:
      - labels
      - shares
      - recommended
      - abstention
      - warnings
      description: How common each of many classes is in new rows.
    ManyClasses:
      properties:
        d:
          type: integer
        rows_set_aside:
          type: integer
        groups:
          anyOf:
          - $ref: '#/components/schemas/GroupsUsed'
          - type: 'null'
        time:
          anyOf:
          - type: string
          - type: 'null'
        labels:
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
          type: array
        counts:
          items:
            type: integer
          type: array
          description: The rows of each class.
      type: object
      required:
      - d
      - rows_set_aside
      - groups
      - time
      - labels
      - counts
    MccObjective:
      properties:
        kind:
          type: string
          const: mcc
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
      additionalProperties: false
      type: object
      required:
      - kind
      description: The greatest Matthews correlation.
    Member:
      properties:
        name:
          type: string
        weight:
          type: number
      type: object
      required:
      - name
      - weight
    ModelToTrain:
      properties:
        name:
          type: string
          description: '`the default model`, or a linear one such as `logistic regression`.'
        estimator:
          type: string
          description: As scikit-learn spells it.
        negated:
          type: boolean
          description: Whether the threshold is for minus its `decision_function`.
        recipe:
          type: string
          description: A few lines of Python that read the file and fit `model`, as `--save` writes it.
      type: object
      required:
      - name
      - estimator
      - negated
      - recipe
    MonitorRequest:
      properties:
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - $ref: '#/components/schemas/MulticlassObjective'
          - type: 'null'
          description: As in `/v1/recommend` for two classes, and as in `/v1/multiclass` for more.
        dataset:
          oneOf:
          - $ref: '#/components/schemas/HeldOutScores'
          - $ref: '#/components/schemas/HeldOutLogits'
          description: The summary of the model's labelled scores.
        scores:
          anyOf:
          - items:
              type: number
              maximum: 1.0e+100
              minimum: -1.0e+100
            type: array
            maxItems: 2000000
            minItems: 1
          - items:
              items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
              maxItems: 2000000
              minItems: 1
            type: array
            maxItems: 2000000
            minItems: 1
          description: A random sample of the new rows' scores, in the form that the summary was made
            from.
        threshold:
          anyOf:
          - type: number
            maximum: 1.0e+100
            minimum: -1.0e+100
          - type: 'null'
          description: The threshold in use. Two classes require it.
      additionalProperties: false
      type: object
      required:
      - dataset
      - scores
      description: |-
        A model's summary, and its scores of new rows. Any `prevalence` or `priors` in the objective
        are replaced by the estimate.
    Monitoring:
      properties:
        prevalence:
          $ref: '#/components/schemas/Estimate'
          description: Its share of the new rows.
        flag_rate:
          $ref: '#/components/schemas/Estimate'
          description: The share of the new rows that the threshold in use predicts as it.
        precision:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          description: Its share of those rows; null if neither a new row nor a labelled one would be
            flagged.
        recall:
          $ref: '#/components/schemas/Estimate'
          description: The share of it that is found. That does not change with the prevalence.
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        recommended:
          $ref: '#/components/schemas/Recommended'
          description: The threshold that meets the objective now. Its intervals allow for the prevalence's.
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
          description: Under the objective `accuracy`, the rows to decide now.
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
          description: '`scores_drifted` says that more than the prevalence has changed.'
      type: object
      required:
      - prevalence
      - flag_rate
      - precision
      - recall
      - objective
      - recommended
      - abstention
      - warnings
      description: How a model of two classes is doing on new rows. The first four are of the positive
        class.
    MoreRows:
      properties:
        rows:
          type: integer
          description: The size of the batch.
        minority:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
        majority:
          anyOf:
          - $ref: '#/components/schemas/Stage'
          - type: 'null'
      type: object
      required:
      - rows
      - minority
      - majority
      description: What a further batch of rows of one class would give. Null where there would be no
        fit.
    MulticlassAdvice:
      properties:
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
        counts:
          items:
            type: number
          type: array
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
        confusion:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
        recommended:
          $ref: '#/components/schemas/Shifts'
        calibration:
          $ref: '#/components/schemas/SoftmaxCalibration'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        model:
          anyOf:
          - $ref: '#/components/schemas/ModelToTrain'
          - type: 'null'
        preparation:
          $ref: '#/components/schemas/Preparation'
        aim:
          type: string
        notes:
          items:
            type: string
          type: array
        question:
          additionalProperties: true
          type: object
        profile:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        learner:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        dataset:
          $ref: '#/components/schemas/ManyClasses'
        logits:
          type: 'null'
          description: Never given.
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
        saved_model:
          anyOf:
          - type: string
          - type: 'null'
        report:
          anyOf:
          - type: string
          - type: 'null'
        subgroups:
          anyOf:
          - additionalProperties:
              additionalProperties: true
              type: object
            type: object
          - type: 'null'
        suspect_rows:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
        members:
          anyOf:
          - items:
              $ref: '#/components/schemas/Member'
            type: array
          - type: 'null'
        linear:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        plain:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          description: |-
            Beside a linear model whose C was chosen: the `learner` and `errors` of scikit-learn's own
            defaults, a C of 1 with no class weights and no shifts.
      type: object
      required:
      - labels
      - counts
      - errors
      - confusion
      - recommended
      - calibration
      - warnings
      - model
      - preparation
      - aim
      - notes
      - question
      - profile
      - learner
      - dataset
      description: For three labels or more.
    MulticlassErrors:
      properties:
        per_class:
          items:
            type: number
          type: array
          description: 'The share of each class''s rows that is misclassified: 1 − recall.'
        balanced:
          type: number
          description: The mean of the class errors.
        overall:
          type: number
          description: The share of all rows misclassified, when the classes are as common as in deployment.
        objective:
          type: number
          description: 'What the shifts make least: the balanced error, or the expected cost of a row.'
        interval:
          anyOf:
          - $ref: '#/components/schemas/MulticlassIntervals'
          - type: 'null'
          description: For real data, 90% intervals; otherwise null.
      type: object
      required:
      - per_class
      - balanced
      - overall
      - objective
      - interval
      description: Expected errors on new data, as fractions from 0 to 1.
    MulticlassForecast:
      properties:
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
          description: 'The classes in the order of every list here: a profile''s labels, or else 0, 1,
            2, …'
        counts:
          items:
            type: number
          type: array
          description: The rows of each class.
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
          description: The errors of the model as trained.
        confusion:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
          description: |-
            Row k holds the shares of class k's rows that are predicted as each class; null for more
            than 20 classes.
        recommended:
          $ref: '#/components/schemas/Shifts'
        calibration:
          $ref: '#/components/schemas/SoftmaxCalibration'
        logits:
          anyOf:
          - $ref: '#/components/schemas/JointLogits'
          - type: 'null'
          description: Null for a summary of a model or of scores.
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
          description: Under the objective `accuracy`, the rows to decide. The `errors` are still of all
            rows.
      type: object
      required:
      - labels
      - counts
      - errors
      - confusion
      - recommended
      - calibration
      - logits
      - warnings
      description: What a model of several classes will give, and how to repair it.
    MulticlassIntervals:
      properties:
        per_class:
          items:
            prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          type: array
        balanced:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
        overall:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
      type: object
      required:
      - per_class
      - balanced
      - overall
      description: 90% intervals, each as [low, high].
    MulticlassObjective:
      properties:
        kind:
          anyOf:
          - type: string
            enum:
            - balanced_error
            - cost
            - accuracy
          - type: 'null'
          description: |-
            By default `cost` if there are `priors` or `costs`. With neither, `cost` is the share of all
            rows that is misclassified.
        priors:
          anyOf:
          - oneOf:
            - additionalProperties:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: object
              maxProperties: 10000
            - items:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: array
              maxItems: 10000
          - type: 'null'
          description: |-
            How common each class is in deployment, on any scale: a list in the order of the labels, or
            an object by label. The default is their shares in training.
        costs:
          anyOf:
          - oneOf:
            - additionalProperties:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: object
              maxProperties: 10000
            - items:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: array
              maxItems: 10000
          - type: 'null'
          description: The cost of missing a row of each class, likewise. It is 1 for a class that is
            left out.
        at_least:
          anyOf:
          - type: number
            maximum: 1.0
            minimum: 0.0
          - type: 'null'
          description: For `accuracy`, the share of the accepted rows that must be right.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: 'The chance that `at_least` holds on new data. Default: `0.9`.'
      additionalProperties: false
      type: object
      description: The least balanced error, the least expected cost, or abstention at a required accuracy.
    MulticlassProfile:
      properties:
        kind:
          type: string
          const: multiclass_profile
        version:
          type: integer
          enum:
          - 1
          - 2
          description: The version of this format.
        labels:
          items:
            anyOf:
            - type: string
            - type: boolean
            - type: integer
            - type: number
          type: array
          maxItems: 20
          minItems: 2
          description: The classes, in the order of the other lists.
        counts:
          items:
            type: number
            maximum: 1000000000.0
            minimum: 2.0
          type: array
          maxItems: 20
          minItems: 2
          description: Rows of each class.
        d:
          type: integer
          maximum: 1000000000.0
          minimum: 1.0
          description: The number of features.
        trace:
          type: number
          maximum: 1.0e+100
          minimum: 1.0e-100
          description: The summed squares of the features about their class means.
        ridge:
          items:
            type: number
            maximum: 1.0e+100
            minimum: 1.0e-100
          type: array
          maxItems: 64
          minItems: 2
          description: The grid of ridge values along which `df` and `gram` run.
        df:
          items:
            items:
              type: number
              minimum: 0.0
            type: array
            maxItems: 64
            minItems: 2
          type: array
          maxItems: 20
          minItems: 2
        gram:
          items:
            items:
              items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
              maxItems: 20
              minItems: 2
            type: array
            maxItems: 20
            minItems: 2
          type: array
          maxItems: 64
          minItems: 2
        errors:
          anyOf:
          - items:
              items:
                type: number
                maximum: 1.0
                minimum: 0.0
              type: array
              maxItems: 64
              minItems: 2
            type: array
            maxItems: 20
            minItems: 2
          - type: 'null'
          description: From version 2, each class's error under the ridge discriminant, on rows left out
            of it.
      additionalProperties: false
      type: object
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
      description: What `tauwise.summarize` or `POST /v1/profiles` returned for three or more labels.
    MulticlassRequest:
      properties:
        profile:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/MulticlassProfile'
            - $ref: '#/components/schemas/HeldOutLogits'
          - type: 'null'
          description: A real dataset's profile, or the summary of a model or of its scores.
        dataset:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/MulticlassProfile'
            - $ref: '#/components/schemas/HeldOutLogits'
          - type: 'null'
          description: Another name for `profile`.
        counts:
          anyOf:
          - items:
              type: number
              maximum: 1000000000.0
              minimum: 2.0
            type: array
            maxItems: 20
            minItems: 2
          - type: 'null'
          description: Training rows of each class.
        d:
          anyOf:
          - type: number
            maximum: 1000000000.0
            minimum: 1.0
          - type: 'null'
          description: The number of features. Their noise has variance 1.
        gram:
          anyOf:
          - items:
              items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
              maxItems: 20
              minItems: 2
            type: array
            maxItems: 20
            minItems: 2
          - type: 'null'
          description: |-
            The inner products of the class means: `means @ means.T`. Two means may lie at most 200
            apart, and together they may span at most `d` dimensions.
        objective:
          anyOf:
          - $ref: '#/components/schemas/MulticlassObjective'
          - type: 'null'
          description: By default the least balanced error.
        C:
          anyOf:
          - type: number
            maximum: 1.0e+18
            minimum: 1.0e-18
          - type: 'null'
          description: |-
            As in scikit-learn's `LogisticRegression`, whose default is 1. It is required, but for the
            summary of a model or of scores, where it and `class_weight` change nothing.
        class_weight:
          anyOf:
          - oneOf:
            - type: string
              const: balanced
            - items:
                type: number
                maximum: 1000000000.0
                minimum: 1.0e-09
              type: array
              maxItems: 20
              minItems: 2
          - type: 'null'
          description: A weight for each class's rows, or `balanced` for n/(K·n_class). By default all
            are 1.
        pair:
          anyOf:
          - items:
              type: integer
              minimum: 0.0
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: |-
            The positions, from 0, of the two classes whose joint logits to give. The default is the
            largest class and the smallest.
      additionalProperties: false
      type: object
      description: The summary of a fitted model; or `C`, with a profile or with `counts`, `d` and `gram`.
    Observed:
      properties:
        rows:
          type: integer
        w2:
          type: number
          description: Their Wasserstein-2 distance from the forecast training distribution, in score
            units.
        relative_w2:
          type: number
          description: '`w2` over the standard deviation of the test scores. Chance alone gives about
            1.5/√rows.'
        edges:
          items:
            type: number
          type: array
          description: The edges of a histogram's bins.
        density:
          items:
            type: number
          type: array
          description: The height of each bin.
      type: object
      required:
      - rows
      - w2
      - relative_w2
      - edges
      - density
      description: The training scores that were sent, beside the forecast.
    ObservedScores:
      properties:
        minority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 100000
          minItems: 1
        majority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 100000
          minItems: 1
      additionalProperties: false
      type: object
      required:
      - minority
      - majority
      description: |-
        A fitted model's `decision_function` on its own training rows, or a random sample of them.

        Scores rise toward the minority: where that is `classes_[0]`, negate them.
    Offsets:
      properties:
        minority:
          type: number
          maximum: 1000000000000.0
          minimum: -1000000000000.0
        majority:
          type: number
          maximum: 1000000000000.0
          minimum: -1000000000000.0
      additionalProperties: false
      type: object
      required:
      - minority
      - majority
      description: |-
        Additive margins in score units, as in LDAM and the logit-adjusted loss.

        Their sum may be at most 100 either way. Their difference only moves the intercept.
    PairLogits:
      properties:
        label:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          description: The class that the rows belong to.
        mean:
          items:
            type: number
          type: array
          description: On new rows the two logits are Gaussian, with this mean.
        covariance:
          items:
            items:
              type: number
            type: array
          type: array
          description: Their 2 × 2 covariance on new rows.
        test:
          items:
            items:
              type: number
            type: array
          type: array
          description: Equally likely points from that Gaussian.
        training:
          items:
            items:
              type: number
            type: array
          type: array
          description: 'Where training moves each of those points: the logits of the training rows.'
      type: object
      required:
      - label
      - mean
      - covariance
      - test
      - training
      description: The two logits of one class's rows, as trained. A point is [first, second].
    Parameters:
      properties:
        rho:
          type: number
          description: The cosine between the weights β and the difference of the class means.
        beta0:
          type: number
          description: |-
            The midpoint of the two classes' mean scores, which is `intercept_` only for centred data.
            For `max_margin` it is in the paper's units, where the norm is 1.
        norm:
          type: number
          description: The length of β; 1 for `max_margin`.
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
      type: object
      required:
      - rho
      - beta0
      - norm
      - kappa
      - prox_parameter
      description: The limits of the fitted model's parameters.
    PerClass:
      properties:
        minority:
          type: number
        majority:
          type: number
      type: object
      required:
      - minority
      - majority
      description: One number for each class.
    PhaseDiagram:
      properties:
        point:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: Where the question lies, as [a − c, b]; null with no signal.
        regions:
          items:
            $ref: '#/components/schemas/Region'
          type: array
      type: object
      required:
      - point
      - regions
      description: The plane of a − c (across) and b (up).
    PhaseErrors:
      properties:
        as_trained:
          $ref: '#/components/schemas/LimitingErrors'
          description: With τ = 1.
        rebalanced:
          $ref: '#/components/schemas/LimitingErrors'
          description: With τ in the admissible range. In the low-signal phase no τ does better than this.
      type: object
      required:
      - as_trained
      - rebalanced
    PlainTraining:
      properties:
        learner:
          additionalProperties: true
          type: object
          description: At the C that was given, or else at scikit-learn's default of 1.
        errors:
          $ref: '#/components/schemas/Errors'
          description: Cut at 0.
      type: object
      required:
      - learner
      - errors
    Plan:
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
          type: number
          description: |-
            The least value of the target's measure at any size. Growing only the minority stops at the
            majority's size.
        interval:
          anyOf:
          - $ref: '#/components/schemas/PlanInterval'
          - type: 'null'
          description: For a profile; otherwise null.
        target:
          $ref: '#/components/schemas/Target'
        grow:
          type: string
          enum:
          - minority
          - both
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
      type: object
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
      description: The least training set that reaches a target.
    PlanInterval:
      properties:
        n:
          prefixItems:
          - anyOf:
            - type: number
            - type: 'null'
          - anyOf:
            - type: number
            - type: 'null'
          type: array
          maxItems: 2
          minItems: 2
        n_minority:
          prefixItems:
          - anyOf:
            - type: number
            - type: 'null'
          - anyOf:
            - type: number
            - type: 'null'
          type: array
          maxItems: 2
          minItems: 2
        floor:
          prefixItems:
          - type: number
          - type: number
          type: array
          maxItems: 2
          minItems: 2
      type: object
      required:
      - n
      - n_minority
      - floor
      description: 90% intervals, each as [low, high]. An end is null where no size reaches the target.
    PlanRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
        target:
          $ref: '#/components/schemas/TargetInput'
        grow:
          type: string
          enum:
          - minority
          - both
          description: '`both` keeps the minority''s share. `minority` keeps the majority''s rows, and
            stops there. Default: `"both"`.'
      additionalProperties: false
      type: object
      required:
      - dataset
      - target
      description: A study, and the error that it should reach at the recommended threshold.
    PointMass:
      properties:
        score:
          type: number
        share:
          type: number
          description: Of the class's rows.
      type: object
      required:
      - score
      - share
      description: Rows that all have the same score.
    PrecisionObjective:
      properties:
        kind:
          type: string
          const: precision
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        at_least:
          type: number
          maximum: 1.0
          minimum: 0.0
          description: The share of flagged rows that must be positive.
      additionalProperties: false
      type: object
      required:
      - kind
      - at_least
      description: The greatest recall at a required precision.
    Preparation:
      properties:
        standardized:
          type: boolean
        as_they_are:
          type: boolean
          description: Whether the features are the file's columns, unchanged.
        description:
          type: string
        columns:
          items:
            $ref: '#/components/schemas/ColumnUse'
          type: array
      type: object
      required:
      - standardized
      - as_they_are
      - description
      - columns
      description: How the columns became features. C and the threshold refer to those.
    PrintedThreshold:
      properties:
        value:
          anyOf:
          - type: number
          - type: 'null'
        above:
          type: string
          enum:
          - minority
          - majority
        always:
          anyOf:
          - type: string
            enum:
            - minority
            - majority
          - type: 'null'
        interval:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
        errors:
          $ref: '#/components/schemas/Errors'
        printed:
          anyOf:
          - type: string
          - type: 'null'
          description: '`value`, which is rounded to a hundredth of the scores'' spread or finer, as text.'
        printed_interval:
          anyOf:
          - prefixItems:
            - type: string
            - type: string
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
      type: object
      required:
      - value
      - above
      - always
      - interval
      - errors
      - printed
      - printed_interval
    ProblemDocument:
      properties:
        title:
          type: string
          description: The name of the HTTP status.
        status:
          type: integer
          description: The HTTP status.
        code:
          type: string
          description: A stable name for programs, such as `invalid_value` or `not_separable`.
        field:
          anyOf:
          - type: string
          - type: 'null'
          description: The dotted path of the input at fault, such as `dataset.pi`; null if no one input
            is.
        detail:
          type: string
          description: The cause and the remedy, for people.
      type: object
      required:
      - title
      - status
      - code
      - field
      - detail
      description: Why there is no answer, and what to send instead (RFC 9457).
    Profile:
      properties:
        kind:
          type: string
          const: profile
        version:
          type: integer
          enum:
          - 1
          - 2
          description: The version of this format. Version 1 lacks the fields from `quantile_ridges` on.
        labels:
          anyOf:
          - $ref: '#/components/schemas/Labels'
          - type: 'null'
        n_minority:
          type: integer
          maximum: 1000000000000.0
          minimum: 2.0
          description: Rows of the minority class.
        n_majority:
          type: integer
          maximum: 1000000000000.0
          minimum: 2.0
          description: Rows of the majority class.
        d:
          type: integer
          maximum: 1000000000.0
          minimum: 1.0
          description: The number of features.
        rank:
          type: integer
          maximum: 1000000000.0
          minimum: 1.0
          description: The rank of the rows' scatter about their class means.
        trace:
          type: number
          exclusiveMinimum: 0.0
          description: The trace of that scatter.
        copies_minority:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.0
          description: The share of the minority's rows that repeat another, or are mixtures of a few.
        copies_majority:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.0
        ridge:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
          description: The grid of ridge values along which the next nine lists run.
        separation:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
          description: The squared distance between the class means, under the inverse of the ridged scatter.
        df_minority:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
          description: The degrees of freedom that the ridge spends on the minority's rows.
        df_majority:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
        variance_minority:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
          description: The variance of the minority's leave-one-out scores along the ridge discriminant.
        variance_majority:
          items:
            type: number
            maximum: 1.0e+150
            minimum: 0.0
          type: array
          maxItems: 200
          minItems: 2
        skewness_minority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 200
          minItems: 2
          description: The skewness of those scores.
        skewness_majority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 200
          minItems: 2
        kurtosis_minority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 200
          minItems: 2
          description: The excess kurtosis of those scores.
        kurtosis_majority:
          items:
            type: number
            maximum: 1000000000000.0
            minimum: -1000000000000.0
          type: array
          maxItems: 200
          minItems: 2
        quantile_ridges:
          anyOf:
          - items:
              type: integer
              minimum: 0.0
            type: array
            maxItems: 32
            minItems: 1
          - type: 'null'
          description: The places in `ridge` at which quantiles of the discriminant's scores were kept.
        positions_minority:
          anyOf:
          - items:
              type: number
              maximum: 0.9999999999999
              minimum: 1.0e-13
            type: array
            maxItems: 64
            minItems: 2
          - type: 'null'
          description: The share of the minority's rows below each quantile.
        positions_majority:
          anyOf:
          - items:
              type: number
              maximum: 0.9999999999999
              minimum: 1.0e-13
            type: array
            maxItems: 64
            minItems: 2
          - type: 'null'
        fitted_minority:
          anyOf:
          - items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 2048
            minItems: 2
          - type: 'null'
          description: |-
            The quantiles of the minority's scores, for one ridge after another. The majority's mean
            scores 0 and the minority's 1.
        fitted_majority:
          anyOf:
          - items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 2048
            minItems: 2
          - type: 'null'
        left_out_minority:
          anyOf:
          - items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 2048
            minItems: 2
          - type: 'null'
          description: The same for the leave-one-out scores.
        left_out_majority:
          anyOf:
          - items:
              type: number
              maximum: 1000000000000.0
              minimum: -1000000000000.0
            type: array
            maxItems: 2048
            minItems: 2
          - type: 'null'
      additionalProperties: false
      type: object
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
      description: What `tauwise.summarize` or `POST /v1/profiles` returned, unchanged.
    Readiness:
      properties:
        status:
          type: string
          enum:
          - ok
          - degraded
          description: '`degraded` when Redis is away or full: answers still come, but no job can start.
            Default: `"ok"`.'
        redis:
          type: string
          enum:
          - ok
          - full
          - unavailable
          - not_configured
          description: 'Default: `"not_configured"`.'
      type: object
      description: The server can answer questions.
    Recalibration:
      properties:
        slope:
          type: number
        offset:
          type: number
          description: It holds the log-odds of the prevalence as a term, so it can be moved to another.
      type: object
      required:
      - slope
      - offset
      description: |-
        The minority's probability is sigmoid(slope·score + offset).

        The score is the model's as trained, in the units of scikit-learn's `decision_function`.
        For a summary of scores it is the score as it came, so the slope is negative where that falls
        toward the minority.
    RecallObjective:
      properties:
        kind:
          type: string
          const: recall
        positive:
          anyOf:
          - type: string
          - type: boolean
          - type: integer
          - type: number
          - type: 'null'
          description: |-
            The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
            summary, or `minority` or `majority`. The default is the minority, unless that is in doubt.
        prevalence:
          anyOf:
          - type: number
            maximum: 0.999999999
            minimum: 1.0e-09
          - type: 'null'
          description: The positive class's share in deployment. The default is its share in training.
        confidence:
          type: number
          maximum: 0.999
          minimum: 0.5
          description: |-
            The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
            It has no effect on an isotropic or a spectrum dataset, which is given exactly. Default: `0.9`.
        at_least:
          type: number
          maximum: 1.0
          minimum: 0.0
          description: The share of the positive class's rows to find.
      additionalProperties: false
      type: object
      required:
      - kind
      - at_least
      description: The fewest false positives at a required recall.
    RecommendRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          - $ref: '#/components/schemas/HeldOutScores'
          description: |-
            The training data: `isotropic` (the default kind), `spectrum` or `profile`. Or `scores`, the
            summary of a fitted model, for which `learner` is not needed and changes nothing.
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
      additionalProperties: false
      type: object
      required:
      - dataset
      description: A learner trained on a dataset, or a model that is already fitted, and an objective.
    Recommendation:
      properties:
        regime:
          anyOf:
          - type: string
            enum:
            - separable
            - non_separable
          - type: 'null'
          description: Whether a hyperplane can split the training rows without error.
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
          description: The n/d below which the rows are separable; null when it overflows.
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
          description: The learner, with every default resolved.
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        parameters:
          anyOf:
          - $ref: '#/components/schemas/Parameters'
          - type: 'null'
        scores:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
        auc:
          type: number
          description: The area under the trained model's ROC curve, on new data.
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors of the model as trained, at a threshold of 0.
        recommended:
          $ref: '#/components/schemas/Recommended'
        warnings:
          items:
            $ref: '#/components/schemas/Caveat'
          type: array
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
          description: Under the objective `accuracy`, the rows to decide. The `errors` are still of all
            rows.
      type: object
      required:
      - regime
      - separability_threshold
      - learner
      - objective
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      description: |-
        What training will give, and how to repair it.

        For a summary of scores, the fields that only the theory can give are null.
    Recommended:
      properties:
        training:
          anyOf:
          - $ref: '#/components/schemas/Training'
          - type: 'null'
          description: Null for a summary of scores, like `tau`.
        threshold:
          $ref: '#/components/schemas/Threshold'
        tau:
          anyOf:
          - $ref: '#/components/schemas/Tau'
          - type: 'null'
      type: object
      required:
      - training
      - threshold
      - tau
      description: 'Three repairs: apply only one. No scikit-learn estimator takes τ; there use the threshold.'
    RecommendedForFile:
      properties:
        training:
          anyOf:
          - $ref: '#/components/schemas/Training'
          - type: 'null'
        threshold:
          $ref: '#/components/schemas/PrintedThreshold'
        tau:
          anyOf:
          - $ref: '#/components/schemas/Tau'
          - type: 'null'
      type: object
      required:
      - training
      - threshold
      - tau
    Region:
      properties:
        phase:
          type: string
          enum:
          - high_signal
          - moderate_signal
          - low_signal
          - boundary
        corners:
          items:
            prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          type: array
          description: The corners of its polygon in order, each as [a − c, b].
      type: object
      required:
      - phase
      - corners
    RegressionVerdict:
      properties:
        limit_weights:
          items:
            type: number
          type: array
          description: Its weights on the leading coordinates; for `m` rows, if given.
        best_weights:
          items:
            type: number
          type: array
          description: |-
            The weights with the least risk. With a link the risk is not convex, and these are the best
            of three local searches.
        risk:
          type: number
          description: The expected loss of `limit_weights`.
        best_risk:
          type: number
          description: The expected loss of `best_weights`.
        excess_risk:
          type: number
          description: '`risk` less `best_risk`.'
        benign:
          type: boolean
          description: Whether the excess risk vanishes as m grows.
      type: object
      required:
      - limit_weights
      - best_weights
      - risk
      - best_risk
      - excess_risk
      - benign
      description: The limit of the minimum-norm predictor that fits every label exactly.
    Reliability:
      properties:
        confidence:
          items:
            type: number
          type: array
          description: The midpoints of 25 equal bins from 0 to 1.
        frequency:
          items:
            type: number
          type: array
          description: The minority's share of the rows that get exactly this confidence.
        share:
          items:
            type: number
          type: array
          description: The share of all rows whose confidence falls in this bin.
      type: object
      required:
      - confidence
      - frequency
      - share
      description: The reliability diagram, as columns. A calibrated model lies on the diagonal.
    ResolvedObjective:
      properties:
        kind:
          type: string
          enum:
          - balanced_error
          - cost
          - recall
          - false_positive_rate
          - precision
          - f1
          - fbeta
          - mcc
          - flag_rate
          - accuracy
        measure:
          type: string
          description: What `errors.objective` is, in words, such as `recall` or `F2 score`.
        positive:
          type: string
          enum:
          - minority
          - majority
          description: The class that recall, precision, F scores, costs and the prevalence refer to.
        prevalence:
          type: number
          description: The positive class's share in deployment.
      type: object
      required:
      - kind
      - measure
      - positive
      - prevalence
      description: The objective, with every default resolved.
    Scores:
      properties:
        minority:
          $ref: '#/components/schemas/Gaussian'
        majority:
          $ref: '#/components/schemas/Gaussian'
      type: object
      required:
      - minority
      - majority
      description: |-
        The model's score on new data, in the units of scikit-learn's `decision_function`.

        Scores rise toward the minority: where that is `classes_[0]`, negate `decision_function`.
        For `max_margin` the margins lie at −1 and +τ.
    Search:
      properties:
        measure:
          type: string
          description: What each curve's `loss` is.
        C:
          items:
            type: number
          type: array
        curves:
          items:
            $ref: '#/components/schemas/TuningCurve'
          type: array
        chosen_curve:
          type: integer
          description: The position in `curves` of the chosen class weight.
        chosen_point:
          type: integer
          description: The position in `C` of the chosen C.
      type: object
      required:
      - measure
      - C
      - curves
      - chosen_curve
      - chosen_point
      description: Every pair that was tried.
    Shifts:
      properties:
        shifts:
          items:
            type: number
          type: array
          description: |-
            What to add to each class's intercept to meet the objective best. They sum to 0, and are
            all 0 for a fitted model that they would not improve. For a summary of probabilities, add them
            to log(probability + 1e-6).
        errors:
          $ref: '#/components/schemas/MulticlassErrors'
          description: The errors after shifting.
        confusion:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - type: 'null'
          description: The confusion matrix after shifting; null for more than 20 classes.
        confused_pairs:
          items:
            $ref: '#/components/schemas/ConfusedPair'
          type: array
          description: Up to 20 of its largest entries off the diagonal, the largest first.
      type: object
      required:
      - shifts
      - errors
      - confusion
      - confused_pairs
      description: Add `shifts` to `decision_function`, and predict the largest.
    SimulationRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
        repeats:
          type: integer
          maximum: 10000.0
          minimum: 1.0
          description: 'How many datasets to draw and fit. Default: `20`.'
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          description: 'The same seed gives the same result, however many workers share the repeats. Default:
            `0`.'
      additionalProperties: false
      type: object
      required:
      - dataset
      description: The body of `/v1/recommend`, with `n` and `d` rather than `delta`.
    SoftmaxCalibration:
      properties:
        slope:
          type: number
        offsets:
          items:
            type: number
          type: array
          description: They take in how common the classes are in deployment.
      type: object
      required:
      - slope
      - offsets
      description: The calibrated probabilities are softmax(slope·logits + offsets), of the unshifted
        logits.
    SpectrumInput:
      properties:
        kind:
          type: string
          const: spectrum
        n:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Training rows of both classes together. Only a sweep that varies them may leave
            this out.
        pi:
          anyOf:
          - type: number
            maximum: 0.5
            minimum: 1.0e-09
          - type: 'null'
          description: The minority's share of the training rows. Give this or `n_minority`.
        n_minority:
          anyOf:
          - type: number
            maximum: 1000000000000.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Training rows of the minority class.
        components:
          items:
            $ref: '#/components/schemas/ComponentInput'
          type: array
          maxItems: 1000
          minItems: 1
          description: The covariance, block by block. √Σ(signal²/variance) may be at most 100.
      additionalProperties: false
      type: object
      required:
      - kind
      - components
      description: Two Gaussian classes with a common covariance, given by its eigenvalues.
    Stage:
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
          description: At that threshold. The prevalence in deployment is the same at every size.
      type: object
      required:
      - n
      - n_minority
      - threshold
      - errors
      description: A training set of one size.
    Sweep:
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
          type: object
          description: For each varied input, its value in the request's dataset or learner; null if left
            out.
        inputs:
          additionalProperties:
            items:
              type: number
            type: array
          type: object
          description: For each varied input, its value at each point.
        columns:
          $ref: '#/components/schemas/Columns'
        boundary:
          additionalProperties:
            items:
              type: number
            type: array
          type: object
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
      description: Forecasts along a line or over a grid of inputs.
    SweepRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
          description: How the model is trained. The default is `auto`; a profile needs an explicit learner.
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
        vary:
          oneOf:
          - items:
              $ref: '#/components/schemas/VariedInput'
            type: array
            maxItems: 2
            minItems: 1
          - $ref: '#/components/schemas/VariedInput'
          description: |-
            One or two inputs, with at most 100,000 points in all. Each replaces the value in `dataset`
            or `learner`, which may be left out, and the other fields there stay as they were sent. A
            profile keeps its minority's share when `n` varies, and its majority's rows when `n_minority`
            does.
        include:
          anyOf:
          - items:
              type: string
              enum:
              - tau
              - calibration
            type: array
            maxItems: 2
          - type: 'null'
          description: |-
            Columns that cost more. The default is `["tau"]` for `max_margin` and `auto`, and `[]` for
            the other learners, whose search for τ takes some twenty solves a point.
      additionalProperties: false
      type: object
      required:
      - dataset
      - vary
      description: A study, and the inputs of it to vary.
    Target:
      properties:
        measure:
          type: string
          enum:
          - balanced_error
          - minority_error
          - majority_error
        value:
          type: number
      type: object
      required:
      - measure
      - value
      description: The error to reach at the recommended threshold.
    TargetInput:
      properties:
        balanced_error:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
        minority:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: |-
            With `majority` too, the threshold is the one that just meets this, in place of the
            objective's, and the plan's measure is the majority's error there.
        majority:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
        minority_error:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Another name for `minority`.
        majority_error:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          description: Another name for `majority`.
      additionalProperties: false
      type: object
      description: 'The greatest error to accept: `balanced_error`, or one or both of the class errors.'
    Tau:
      properties:
        value:
          type: number
          description: The best τ within [0.001, 1000]; ties go to the one nearest 1.
        capped:
          type: boolean
          description: Whether `value` lies on a bound of that range.
        attained:
          type: boolean
          description: Whether it meets the objective as the threshold does, and nearly so if it is 1%
            off.
        formula:
          anyOf:
          - type: number
          - type: 'null'
          description: For `max_margin`, equation (29) of Lyu, Zhou and Zhong, negative or not; otherwise
            null.
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors of the model trained with this τ.
      type: object
      required:
      - value
      - capped
      - attained
      - formula
      - errors
      description: The best margin ratio alone, at a threshold of 0. If it is not `attained`, use `training`.
    Threshold:
      properties:
        value:
          anyOf:
          - type: number
          - type: 'null'
          description: A score, not a probability; null when it is infinite.
        above:
          type: string
          enum:
          - minority
          - majority
          description: The minority, except for a summary of scores that rise toward the majority.
        always:
          anyOf:
          - type: string
            enum:
            - minority
            - majority
          - type: 'null'
          description: When the threshold is infinite, the class to predict for every row; otherwise null.
        interval:
          anyOf:
          - prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          - type: 'null'
          description: For real data, a 90% interval for the best threshold; otherwise null.
        errors:
          $ref: '#/components/schemas/Errors'
          description: The errors at this threshold.
      type: object
      required:
      - value
      - above
      - always
      - interval
      - errors
      description: Train as described, then predict the class `above` where the score exceeds `value`.
    ThresholdRequest:
      properties:
        objective:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/BalancedErrorObjective'
            - $ref: '#/components/schemas/CostObjective'
            - $ref: '#/components/schemas/RecallObjective'
            - $ref: '#/components/schemas/FalsePositiveRateObjective'
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - $ref: '#/components/schemas/MulticlassObjective'
          - type: 'null'
          description: As in `/v1/recommend` for two classes, and as in `/v1/multiclass` for more.
        labels:
          items:
            anyOf:
            - type: integer
              exclusiveMaximum: 9.223372036854776e+18
              exclusiveMinimum: -9.223372036854776e+18
            - type: string
            - type: boolean
            - type: number
            - type: 'null'
          type: array
          maxItems: 2000000
          minItems: 1
          description: 'Each row''s class: a number, a text or a Boolean.'
        groups:
          anyOf:
          - items:
              anyOf:
              - type: integer
                exclusiveMaximum: 9.223372036854776e+18
                exclusiveMinimum: -9.223372036854776e+18
              - type: string
              - type: boolean
              - type: number
              - type: 'null'
            type: array
            maxItems: 2000000
            minItems: 1
          - type: 'null'
          description: The patient, speaker or other source of each row. The intervals then count groups.
        weights:
          anyOf:
          - items:
              type: number
              maximum: 1.0e+100
              minimum: 0.0
            type: array
            maxItems: 2000000
            minItems: 1
          - type: 'null'
          description: How much each row's error counts.
        scores:
          anyOf:
          - items:
              type: number
              maximum: 1.0e+100
              minimum: -1.0e+100
            type: array
            maxItems: 2000000
            minItems: 1
          - items:
              items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
              maxItems: 2000000
              minItems: 1
            type: array
            maxItems: 2000000
            minItems: 1
          description: |-
            For each row a number, which rises toward the label that sorts last; or a list, with a logit
            or a probability for each class in sorted label order. Of two logits the threshold applies to
            the second less the first, and of two probabilities to the second.
      additionalProperties: false
      type: object
      required:
      - labels
      - scores
      description: A classifier's scores of rows that it was not trained on, and those rows' labels.
    Training:
      properties:
        loss:
          type: string
          enum:
          - auto
          - max_margin
          - logistic
          - hinge
          - squared_hinge
          - square
          description: The learner's kind. For `max_margin` it is `squared_hinge`, which an optimiser
            can train.
        C:
          anyOf:
          - type: number
          - type: 'null'
          description: |-
            Add |β|²/(2C) to the summed loss, and leave the intercept free; null for no penalty. It is
            the learner's C, or for `max_margin` one so large that it gives the hard margin.
        tau:
          type: number
          description: The margin ratio.
        class_weight:
          $ref: '#/components/schemas/PerClass'
          description: The weight of each class's rows in the summed loss. They are not normalised.
        offsets:
          $ref: '#/components/schemas/PerClass'
          description: Additive margins, in score units.
        errors:
          $ref: '#/components/schemas/Errors'
          description: |-
            The errors of that model. They meet the objective as well as the threshold's do, unless
            every such recipe would fail when one of its numbers changed by 1%.
      type: object
      required:
      - loss
      - C
      - tau
      - class_weight
      - offsets
      - errors
      description: Train with all of these in place of the learner's own. The threshold is then 0.
    TrainingChange:
      properties:
        minority:
          type: number
        majority:
          type: number
        balanced:
          type: number
        objective:
          type: number
      type: object
      required:
      - minority
      - majority
      - balanced
      - objective
      description: |-
        What `recommended.training` adds to the errors and the objective of the threshold, when the
        theory forecasts both. Its own errors do not compare with those from the fit.
    Transport:
      properties:
        test:
          items:
            type: number
          type: array
        training:
          items:
            type: number
          type: array
      type: object
      required:
      - test
      - training
      description: 'The optimal transport map: a row that would score `test` if new scores `training`.'
    TuneRequest:
      properties:
        dataset:
          oneOf:
          - $ref: '#/components/schemas/IsotropicInput'
          - $ref: '#/components/schemas/SpectrumInput'
          - $ref: '#/components/schemas/Profile'
          description: 'The training data: `isotropic` (the default kind), `spectrum` or `profile`.'
        learner:
          anyOf:
          - $ref: '#/components/schemas/LearnerInput'
          - type: 'null'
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
            - $ref: '#/components/schemas/PrecisionObjective'
            - $ref: '#/components/schemas/F1Objective'
            - $ref: '#/components/schemas/FbetaObjective'
            - $ref: '#/components/schemas/MccObjective'
            - $ref: '#/components/schemas/FlagRateObjective'
            - $ref: '#/components/schemas/AccuracyObjective'
          - type: 'null'
          description: What the recommendation should achieve. The default is the least balanced error.
      additionalProperties: false
      type: object
      required:
      - dataset
      description: A dataset, a kind of learner and an objective.
    Tuning:
      properties:
        regime:
          anyOf:
          - type: string
            enum:
            - separable
            - non_separable
          - type: 'null'
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        parameters:
          anyOf:
          - $ref: '#/components/schemas/Parameters'
          - type: 'null'
        scores:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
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
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
      type: object
      required:
      - regime
      - separability_threshold
      - learner
      - objective
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      - search
      description: |-
        The recommendation for the best learner. Train `learner` and apply the threshold, or train
        at its C with `recommended.training`.
    TuningCurve:
      properties:
        name:
          type: string
          description: |-
            `unweighted`, `balanced`, `halfway` for the square root of the balanced ratio, or, for the
            hinge, `nearly_balanced` for four fifths of it.
        class_weight:
          $ref: '#/components/schemas/PerClass'
        loss:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          description: |-
            The objective at the recommended threshold, as a number to minimise; null with no fit.
            For a profile it is the theory's alone, so it can differ from the errors forecast.
        eligible:
          items:
            type: boolean
          type: array
          description: False where a real optimiser could not be trusted to give the model that is forecast.
      type: object
      required:
      - name
      - class_weight
      - loss
      - eligible
      description: The forecasts for one class weight, along the grid of C.
    TwoClassComparison:
      properties:
        best:
          type: string
        measure:
          type: string
        candidates:
          additionalProperties:
            $ref: '#/components/schemas/Candidate'
          type: object
        optimism:
          type: number
        regime:
          anyOf:
          - type: string
            enum:
            - separable
            - non_separable
          - type: 'null'
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        parameters:
          anyOf:
          - $ref: '#/components/schemas/Parameters'
          - type: 'null'
        scores:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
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
        summary:
          $ref: '#/components/schemas/HeldOutScores'
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
      type: object
      required:
      - best
      - measure
      - candidates
      - optimism
      - regime
      - separability_threshold
      - learner
      - objective
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      - summary
      description: The best of several models of two classes.
    TwoClassDecision:
      properties:
        regime:
          anyOf:
          - type: string
            enum:
            - separable
            - non_separable
          - type: 'null'
        separability_threshold:
          anyOf:
          - type: number
          - type: 'null'
        learner:
          anyOf:
          - $ref: '#/components/schemas/Learner'
          - type: 'null'
        objective:
          $ref: '#/components/schemas/ResolvedObjective'
        parameters:
          anyOf:
          - $ref: '#/components/schemas/Parameters'
          - type: 'null'
        scores:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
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
        summary:
          $ref: '#/components/schemas/HeldOutScores'
          description: Keep it as the `dataset` of `/v1/monitor`, or of `/v1/recommend` with another objective.
        abstention:
          anyOf:
          - $ref: '#/components/schemas/Abstention'
          - type: 'null'
      type: object
      required:
      - regime
      - separability_threshold
      - learner
      - objective
      - parameters
      - scores
      - auc
      - errors
      - recommended
      - warnings
      - summary
      description: The answer of `/v1/recommend`, for the summary of the scores.
    TwoClasses:
      properties:
        d:
          type: integer
        rows_set_aside:
          type: integer
        groups:
          anyOf:
          - $ref: '#/components/schemas/GroupsUsed'
          - type: 'null'
        time:
          anyOf:
          - type: string
          - type: 'null'
        labels:
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
          propertyNames:
            enum:
            - minority
            - majority
          type: object
        n_minority:
          type: integer
        n_majority:
          type: integer
      type: object
      required:
      - d
      - rows_set_aside
      - groups
      - time
      - labels
      - n_minority
      - n_majority
    Unanswered:
      properties:
        problem:
          $ref: '#/components/schemas/ProblemDocument'
      type: object
      required:
      - problem
      description: Stands in the place of a request that has no answer.
    VariedInput:
      properties:
        input:
          type: string
          enum:
          - pi
          - n
          - n_minority
          - d
          - delta
          - signal
          - tau
          - C
          description: |-
            `delta` is n/d, and varies n. For a spectrum or a profile, `signal` is the Mahalanobis
            signal, and it and `d` scale every component alike.
        values:
          anyOf:
          - items:
              type: number
            type: array
            maxItems: 100000
            minItems: 1
          - type: 'null'
        start:
          anyOf:
          - type: number
          - type: 'null'
        stop:
          anyOf:
          - type: number
          - type: 'null'
          description: It is included.
        points:
          type: integer
          maximum: 100000.0
          minimum: 2.0
          description: 'How many values from `start` to `stop`. Default: `50`.'
        scale:
          type: string
          enum:
          - linear
          - log
          description: 'How those values are spaced. Default: `"linear"`.'
      additionalProperties: false
      type: object
      required:
      - input
      description: 'One input to vary: over `values`, or from `start` to `stop`.'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: Needed when the server sets TAUWISE_API_KEYS.
