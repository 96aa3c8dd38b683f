# One run of 'kinema retrain' on Cloud Run, which cloud-scheduler.json starts. Replace IMAGE, BUCKET and PROJECT.
apiVersion: run.googleapis.com/v1
kind: Job
metadata:
  name: kinema-retrain
spec:
  template:
    spec:
      taskCount: 1
      template:
        spec:
          # Cloud Run would retry any exit code but 0, even for a rejected version. The next run carries on after a failure.
          maxRetries: 0
          timeoutSeconds: "82800"
          serviceAccountName: kinema@PROJECT.iam.gserviceaccount.com
          containers:
            - image: IMAGE
              command: [kinema]
              args: [retrain, gs://BUCKET/clips, --registry, gs://BUCKET/registry, --cache, gs://BUCKET/cache, --json]
              resources:
                limits: { cpu: "4", memory: 8Gi }
