# Generated from operator/resources/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledbrazierapplications.brazier.dev
spec:
  group: brazier.dev
  scope: Namespaced
  names:
    kind: ScheduledBrazierApplication
    plural: scheduledbrazierapplications
    singular: scheduledbrazierapplication
    shortNames:
      - sbapp
    categories:
      - brazier
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: Zone
          type: string
          jsonPath: .spec.timeZone
        - name: Active
          type: integer
          jsonPath: .status.active
        - name: Last run
          type: date
          jsonPath: .status.lastRun
        - name: Next run
          type: string
          jsonPath: .status.nextRun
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
                  maxLength: 52
            spec:
              type: object
              properties:
                schedule:
                  type: string
                  maxLength: 256
                  pattern: ^ *(@(yearly|annually|monthly|weekly|daily|hourly)|[^ ]+( +[^ ]+){4})
                    *$
                  x-kubernetes-validations:
                    - rule: self.contains('@') || self.matches('(?i)^ *([^ ]+
                        +){0}([+]?[*?]|(0*[1-5]?[0-9])(-(0*[1-5]?[0-9]))?)(/0*[1-9][0-9]*)?(,([+]?[*?]|(0*[1-5]?[0-9])(-(0*[1-5]?[0-9]))?)(/0*[1-9][0-9]*)?)*(
                        |$)')
                      message: the minute must be *, or values and ranges of 0 to 59
                    - rule: self.contains('@') || self.matches('(?i)^ *([^ ]+
                        +){1}([+]?[*?]|(0*(1?[0-9]|2[0-3]))(-(0*(1?[0-9]|2[0-3])))?)(/0*[1-9][0-9]*)?(,([+]?[*?]|(0*(1?[0-9]|2[0-3]))(-(0*(1?[0-9]|2[0-3])))?)(/0*[1-9][0-9]*)?)*(
                        |$)')
                      message: the hour must be *, or values and ranges of 0 to 23
                    - rule: self.contains('@') || self.matches('(?i)^ *([^ ]+
                        +){2}([+]?[*?]|((0*([1-9]|[12][0-9]|3[01])|L)W?)(-((0*([1-9]|[12][0-9]|3[01])|L)W?))?)(/0*[1-9][0-9]*)?(,([+]?[*?]|((0*([1-9]|[12][0-9]|3[01])|L)W?)(-((0*([1-9]|[12][0-9]|3[01])|L)W?))?)(/0*[1-9][0-9]*)?)*(
                        |$)')
                      message: the day of the month must be *, or values and ranges of 1 to 31
                    - rule: self.contains('@') || self.matches('(?i)^ *([^ ]+
                        +){3}([+]?[*?]|(0*([1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)(-(0*([1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC))?)(/0*[1-9][0-9]*)?(,([+]?[*?]|(0*([1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)(-(0*([1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC))?)(/0*[1-9][0-9]*)?)*(
                        |$)')
                      message: the month must be *, or values and ranges of 1 to 12 or JAN to DEC
                    - rule: self.contains('@') || self.matches('(?i)^ *([^ ]+
                        +){4}([+]?[*?]|([+]?(0*[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5L])?)(-([+]?(0*[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5L])?))?)(/0*[1-9][0-9]*)?(,([+]?[*?]|([+]?(0*[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5L])?)(-([+]?(0*[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5L])?))?)(/0*[1-9][0-9]*)?)*(
                        |$)')
                      message: the day of the week must be *, or values and ranges of 0 to 7 or SUN to
                        SAT
                  description: Five cron fields, such as `30 2 * * MON-FRI`, or `@hourly`,
                    `@daily`, `@weekly`, `@monthly`, `@yearly`.
                timeZone:
                  default: UTC
                  description: The IANA time zone of `schedule`, such as `Europe/Paris`.
                  type: string
                  minLength: 1
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('(^|[/_])[a-z]|^[A-Z]{3}$|^[A-Z_]+/|^[-+][0-9]') ||
                        timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                      message: timeZone must be an IANA time zone, such as Europe/Paris
                concurrencyPolicy:
                  default: Allow
                  description: While an earlier run is unfinished, a due run starts beside it,
                    waits for it, or deletes it.
                  type: string
                  enum:
                    - Allow
                    - Forbid
                    - Replace
                startingDeadlineSeconds:
                  description: A run that is later than this is skipped. Of several missed runs,
                    only the latest ever starts.
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                suspend:
                  default: false
                  description: Starts no new run. Those under way go on.
                  type: boolean
                successfulRunHistoryLimit:
                  default: 3
                  description: The succeeded runs to keep.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                failedRunHistoryLimit:
                  default: 1
                  description: The failed runs to keep.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                template:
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
                        The master, the Redis URL and what another field sets
                        are refused.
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
                            fail the attempt. Unset, twice the most executors
                            and at least 5.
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
                  description: The `spec` of each run, a BrazierApplication.
              required:
                - schedule
                - template
            status:
              type: object
              properties:
                lastRun:
                  description: The scheduled time of the latest run that was started or skipped.
                  type: string
                  format: date-time
                lastRunName:
                  description: The name of the latest run that was started.
                  type: string
                nextRun:
                  description: When the next run is due.
                  type: string
                  format: date-time
                active:
                  description: The runs that are unfinished.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                message:
                  description: Why no run starts, if something prevents it.
                  type: string
                observedGeneration:
                  description: The generation of the spec that this status reflects.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
