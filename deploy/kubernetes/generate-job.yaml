# A dataset in 100 shards, one for each index. Set the image, the claim and the arguments. See docs/cluster.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: ridgesmith-generate
spec:
  completionMode: Indexed
  # The N of --shard below.
  completions: 100
  parallelism: 10
  # A new pod carries on where the last one stopped, so trying again is cheap.
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # A wrong option is wrong in every pod.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: generate
          image: registry.example.com/ridgesmith:cpu
          args:
            - generate
            - fingerprints
            - --seed=1
            - --count=100000
            - --fingers=all
            - --size=512
            - --format=wsq
            - --shard=$(INDEX)/100
            - --out=/data/prints/shard-$(INDEX).zip
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: RIDGESMITH_WORKERS
              valueFrom:
                resourceFieldRef:
                  resource: requests.cpu
          resources:
            requests:
              cpu: "4"
              memory: 1Gi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: scratch
              mountPath: /tmp
      volumes:
        # Pods on several nodes need a ReadWriteMany claim.
        - name: data
          persistentVolumeClaim:
            claimName: ridgesmith-data
        - name: scratch
          emptyDir: {}
