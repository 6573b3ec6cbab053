# Generated from operator/resources/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brazierapplications.brazier.dev
spec:
  group: brazier.dev
  scope: Namespaced
  names:
    kind: BrazierApplication
    plural: brazierapplications
    singular: brazierapplication
    shortNames:
      - bapp
    categories:
      - brazier
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.reason
        - name: Executors
          type: integer
          jsonPath: .status.executors
        - name: Progress
          type: string
          jsonPath: .status.progress
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                source:
                  description: The program, as TypeScript.
                  type: string
                  minLength: 1
                  maxLength: 262144
                sourceConfigMap:
                  description: The program, as the files of a ConfigMap.
                  type: object
                  properties:
                    name:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: A ConfigMap in the application's namespace. Each key becomes a
                        file.
                    main:
                      type: string
                      maxLength: 253
                      pattern: ^[-._a-zA-Z0-9]+$
                      description: The key of the file to run.
                  required:
                    - name
                    - main
                mainApplicationFile:
                  description: The program, as a path in the image.
                  type: string
                  minLength: 1
                  maxLength: 4096
                shell:
                  description: Runs a shell in place of a program. `brazier shell --cluster` sets
                    this.
                  type: object
                  properties:
                    terminal:
                      default: true
                      description: Whether it has a terminal. Without one, it runs its input as a
                        script.
                      type: boolean
                    idleTimeoutSeconds:
                      default: 1800
                      description: The shell ends after waiting this long for input.
                      type: integer
                      minimum: 1
                      maximum: 604800
                arguments:
                  description: What the program finds in `process.argv.slice(2)`.
                  maxItems: 1024
                  type: array
                  items:
                    type: string
                image:
                  description: The image of the driver and executors. Unset, it is the chart's.
                  type: string
                  minLength: 1
                env:
                  description: Variables of the driver and executors.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The name of the variable.
                      value:
                        description: Its value.
                        type: string
                      valueFrom:
                        description: Where its value comes from, as in a pod.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                envFrom:
                  description: Secrets and ConfigMaps whose keys become variables of the driver
                    and executors, as in a pod.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                serviceAccountName:
                  description: The account of all pods. Its token is mounted only if a template
                    sets `automountServiceAccountToken`.
                  type: string
                  minLength: 1
                sparkConf:
                  description: Settings by their Spark names. Values are strings, so quote them.
                    The master, the Redis URL and what another field sets are
                    refused.
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-validations:
                    - rule: "!('spark.master' in self)"
                      message: spark.master is set by the operator
                    - rule: "!('spark.redis.url' in self)"
                      message: spark.redis.url is set by the chart's redis values
                    - rule: "!('spark.executor.memory' in self)"
                      message: spark.executor.memory is set by spec.executor.memory
                    - rule: "!('spark.dynamicAllocation.enabled' in self)"
                      message: spark.dynamicAllocation.enabled is set by
                        spec.dynamicAllocation.enabled
                    - rule: "!('spark.dynamicAllocation.minExecutors' in self)"
                      message: spark.dynamicAllocation.minExecutors is set by
                        spec.dynamicAllocation.minExecutors
                    - rule: "!('spark.dynamicAllocation.maxExecutors' in self)"
                      message: spark.dynamicAllocation.maxExecutors is set by
                        spec.dynamicAllocation.maxExecutors
                    - rule: "!('spark.dynamicAllocation.initialExecutors' in self)"
                      message: spark.dynamicAllocation.initialExecutors is set by
                        spec.dynamicAllocation.initialExecutors
                driver:
                  description: The pod that runs the program.
                  default: {}
                  type: object
                  properties:
                    cores:
                      description: The CPUs to request, unless `coreRequest` is set. Unset, a quarter
                        of one.
                      type: integer
                      minimum: 1
                      maximum: 1024
                    coreRequest:
                      description: The CPU request, such as `100m`.
                      x-kubernetes-int-or-string: true
                      pattern: ^([0-9]+m|[0-9]*\.?[0-9]+)$
                      minimum: 0
                    memory:
                      default: 1g
                      description: The limit of the driver's heap. `512m` and `512Mi` are the same.
                      type: string
                      pattern: ^[0-9]+(\.[0-9]+)?[kKmMgGtT]i?[bB]?$
                    coreLimit:
                      description: The CPU limit. Unset, there is none.
                      x-kubernetes-int-or-string: true
                      pattern: ^([0-9]+m|[0-9]*\.?[0-9]+)$
                      minimum: 0
                    memoryOverhead:
                      description: Added to `memory` for the container's limit. Unset, the larger of
                        384m and 10% of `memory`.
                      type: string
                      pattern: ^[0-9]+(\.[0-9]+)?[kKmMgGtT]i?[bB]?$
                    env:
                      description: Variables of this role alone. They outrank `spec.env`.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The name of the variable.
                          value:
                            description: Its value.
                            type: string
                          valueFrom:
                            description: Where its value comes from, as in a pod.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                    template:
                      description: A pod template. Its container named `driver`, or else its first
                        with no image, runs the driver.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                executor:
                  description: The pods that run its tasks.
                  default: {}
                  type: object
                  properties:
                    instances:
                      default: 1
                      description: The number of executors, without dynamic allocation.
                      type: integer
                      minimum: 1
                      maximum: 10000
                    cores:
                      default: 1
                      description: The tasks that one executor runs at once.
                      type: integer
                      minimum: 1
                      maximum: 1024
                    coreRequest:
                      description: The CPU request, such as `100m`. Unset, it is `cores`.
                      x-kubernetes-int-or-string: true
                      pattern: ^([0-9]+m|[0-9]*\.?[0-9]+)$
                      minimum: 0
                    memory:
                      default: 1g
                      description: "`spark.executor.memory`: 450m or more."
                      type: string
                      pattern: ^[0-9]+(\.[0-9]+)?[kKmMgGtT]i?[bB]?$
                    maxFailures:
                      description: Crashes of executors, each within ten minutes of the last, that
                        fail the attempt. Unset, twice the most executors and at
                        least 5.
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                    coreLimit:
                      description: The CPU limit. Unset, there is none.
                      x-kubernetes-int-or-string: true
                      pattern: ^([0-9]+m|[0-9]*\.?[0-9]+)$
                      minimum: 0
                    memoryOverhead:
                      description: Added to `memory` for the container's limit. Unset, the larger of
                        384m and 10% of `memory`.
                      type: string
                      pattern: ^[0-9]+(\.[0-9]+)?[kKmMgGtT]i?[bB]?$
                    env:
                      description: Variables of this role alone. They outrank `spec.env`.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: The name of the variable.
                          value:
                            description: Its value.
                            type: string
                          valueFrom:
                            description: Where its value comes from, as in a pod.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                    template:
                      description: A pod template. Its container named `executor`, or else its first
                        with no image, runs the executor.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                dynamicAllocation:
                  description: Lets the number of executors vary.
                  type: object
                  properties:
                    enabled:
                      default: false
                      description: Whether executors follow the driver's backlog of tasks.
                      type: boolean
                    minExecutors:
                      default: 0
                      description: The fewest executors. Room for one is reserved even at 0.
                      type: integer
                      minimum: 0
                      maximum: 10000
                    maxExecutors:
                      default: 8
                      description: The most executors.
                      type: integer
                      minimum: 1
                      maximum: 10000
                    initialExecutors:
                      description: The executors at the start. Unset, `minExecutors`.
                      type: integer
                      minimum: 0
                      maximum: 10000
                  x-kubernetes-validations:
                    - rule: self.minExecutors <= self.maxExecutors
                      message: minExecutors must not exceed maxExecutors
                    - rule: "!has(self.initialExecutors) || (self.minExecutors <=
                        self.initialExecutors && self.initialExecutors <=
                        self.maxExecutors)"
                      message: initialExecutors must lie between minExecutors and maxExecutors
                restartPolicy:
                  description: What follows a failed attempt.
                  default: {}
                  type: object
                  properties:
                    type:
                      default: Never
                      description: Whether a failed attempt is followed by another.
                      type: string
                      enum:
                        - Never
                        - OnFailure
                    onFailureRetries:
                      default: 3
                      description: With `OnFailure`, N retries give N + 1 attempts.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    onFailureRetryInterval:
                      default: 10
                      description: Seconds before the first retry. The wait doubles with each failure,
                        up to 32 times this.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    resetFailuresAfterSeconds:
                      description: Forgets earlier failures once an attempt has run this long without
                        a stall. Unset, they always count.
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                priority:
                  default: 0
                  description: Higher priorities leave the queue first. Nothing is preempted.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                suspend:
                  default: false
                  description: Ends the pods and keeps the checkpoints, until it is false again.
                  type: boolean
                startDeadlineSeconds:
                  default: 600
                  description: How long an attempt may go without a running driver, or without any
                    of the executors it wants.
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                activeDeadlineSeconds:
                  description: Fails the application this long after its first admission, retries
                    included. Suspending resets it.
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                timeToLiveSeconds:
                  description: Deletes the application this long after it has finished.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
              x-kubernetes-validations:
                - rule: has(self.shell) || [has(self.source), has(self.sourceConfigMap),
                    has(self.mainApplicationFile)].exists_one(given, given)
                  message: give exactly one of source, sourceConfigMap and mainApplicationFile
                - rule: "has(self.source) ? has(oldSelf.source) && self.source == oldSelf.source :
                    !has(oldSelf.source)"
                  message: "source cannot change: delete the application and create it again"
                - rule: "has(self.sourceConfigMap) ? has(oldSelf.sourceConfigMap) &&
                    self.sourceConfigMap == oldSelf.sourceConfigMap :
                    !has(oldSelf.sourceConfigMap)"
                  message: "sourceConfigMap cannot change: delete the application and create it
                    again"
                - rule: "has(self.mainApplicationFile) ? has(oldSelf.mainApplicationFile) &&
                    self.mainApplicationFile == oldSelf.mainApplicationFile :
                    !has(oldSelf.mainApplicationFile)"
                  message: "mainApplicationFile cannot change: delete the application and create
                    it again"
                - rule: "has(self.arguments) ? has(oldSelf.arguments) && self.arguments ==
                    oldSelf.arguments : !has(oldSelf.arguments)"
                  message: "arguments cannot change: delete the application and create it again"
                - rule: "has(self.shell) ? has(oldSelf.shell) && self.shell == oldSelf.shell :
                    !has(oldSelf.shell)"
                  message: "shell cannot change: delete the application and create it again"
            status:
              type: object
              properties:
                phase:
                  description: "`Succeeded` and `Failed` are final."
                  type: string
                  enum:
                    - Queued
                    - Starting
                    - Running
                    - Suspended
                    - Succeeded
                    - Failed
                reason:
                  description: Why it is in this phase, in a word.
                  type: string
                message:
                  description: Why it is in this phase, and what to do about it.
                  type: string
                conditions:
                  description: "`Admitted`, `Encrypted`, `Complete` and `Failed`, for `kubectl
                    wait`."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in a word.
                      message:
                        type: string
                        description: Why, in full.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                observedGeneration:
                  description: The generation of the spec that this status reflects.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                applicationId:
                  description: "`sc.applicationId`."
                  type: string
                attempts:
                  description: The attempts that have been admitted.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                failures:
                  description: The attempts that have failed, less those that the restart policy
                    has forgotten.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                driverPod:
                  description: The name of the latest attempt's driver pod.
                  type: string
                executors:
                  description: The executors that are running.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                lastExecutorId:
                  description: The highest executor id so far.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                progress:
                  description: Finished and submitted tasks of the latest attempt, such as
                    `12/40`.
                  type: string
                startedAt:
                  description: When it was first admitted, or resumed.
                  type: string
                  format: date-time
                retryAt:
                  description: When its next attempt may join the queue.
                  type: string
                  format: date-time
                finishedAt:
                  description: When it succeeded or failed.
                  type: string
                  format: date-time
                redisGeneration:
                  description: Which Redis of the chart holds its data. Unset, that of release
                    0.1.0.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                historyServer:
                  description: The server that shows its event logs, for `brazier ui`.
                  type: object
                  properties:
                    namespace:
                      type: string
                      description: The namespace of the server's pod.
                    labelSelector:
                      type: string
                      description: The labels that select the server's pod.
                  required:
                    - namespace
                    - labelSelector
                attempt:
                  description: The operator's record of the attempt that is under way.
                  type: object
                  properties:
                    specHash:
                      type: string
                      description: Identifies the spec from which its pods are made.
                    driverCreated:
                      description: Whether its driver pod has been seen.
                      type: boolean
                    executorsWanted:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The executors that its driver wants, within the limits of the spec.
                    stalledSince:
                      description: When the time that `startDeadlineSeconds` limits began.
                      type: string
                      format: date-time
                    healthySince:
                      description: When the time that `restartPolicy.resetFailuresAfterSeconds` counts
                        began.
                      type: string
                      format: date-time
                    executorFailures:
                      description: Crashes of executors that count toward `executor.maxFailures`.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    lastExecutorFailure:
                      description: The cause of the last crash.
                      type: string
                    lastExecutorFailureAt:
                      description: When it was seen.
                      type: string
                      format: date-time
                    countedExecutors:
                      description: Crashed executors that are counted and still have a pod.
                      type: array
                      items:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                  required:
                    - specHash
                    - executorsWanted
