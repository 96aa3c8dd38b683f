# Retrains every night on Kubernetes. Replace IMAGE and BUCKET, and let the service account use the bucket.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: kinema-retrain
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      # A run that hangs would keep the registry busy.
      activeDeadlineSeconds: 82800
      podFailurePolicy:
        rules:
          # A wrong call, a rejected version and a busy registry are not worth a retry.
          - action: FailJob
            onExitCodes: { operator: In, values: [2, 3, 4] }
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: kinema
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: kinema
              image: IMAGE
              command: [kinema]
              args: [retrain, gs://BUCKET/clips, --registry, gs://BUCKET/registry, --cache, gs://BUCKET/cache, --json]
              resources:
                requests: { cpu: "4", memory: 8Gi }
                limits: { memory: 8Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: tmp, emptyDir: {} }
