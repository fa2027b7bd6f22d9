# The server, with a GPU for each pod. Set the image, and make the key first. See docs/cluster.md.
#
#   kubectl create secret generic ridgesmith --from-literal=api-key="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ridgesmith
spec:
  replicas: 2
  # A new pod may need the GPU of the one that it replaces.
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: ridgesmith
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ridgesmith
    spec:
      automountServiceAccountToken: false
      # The Service below would set RIDGESMITH_PORT to a URL, which the server would take for its own setting.
      enableServiceLinks: false
      # More than the pause before stopping and --drain together.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: server
          image: registry.example.com/ridgesmith:cuda
          args: [serve, --device=cuda, --drain=30, --log-format=json]
          env:
            - name: RIDGESMITH_API_KEY
              valueFrom:
                secretKeyRef:
                  name: ridgesmith
                  key: api-key
            - name: RIDGESMITH_WORKERS
              valueFrom:
                resourceFieldRef:
                  resource: requests.cpu
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            timeoutSeconds: 3
          lifecycle:
            # Time for the Service to stop sending requests here.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            # Fingers are grown and images encoded on the CPU, so one GPU needs several cores.
            requests:
              cpu: "8"
              memory: 8Gi
            limits:
              memory: 8Gi
              nvidia.com/gpu: 1
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: ridgesmith
spec:
  selector:
    app.kubernetes.io/name: ridgesmith
  ports:
    - name: http
      port: 80
      targetPort: http
