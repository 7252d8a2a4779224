apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would look like podsync's and Flower's settings
      # Workers cut their fetches and release their jobs at once; the server drains for up to 15 s.
      terminationGracePeriodSeconds: 30
      dnsConfig:
        options:
          - {name: ndots, value: "1"} # a feed's host is not tried under each cluster domain first
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: podsync
          image: podsync
          envFrom:
            - configMapRef: {name: podsync-settings}
            - secretRef: {name: podsync}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            # Without subPath, so that a changed Secret arrives without a restart.
            - {name: credentials, mountPath: /etc/podsync/credentials, readOnly: true}
            - {name: certificates, mountPath: /etc/podsync/certificates, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        - name: credentials
          secret: {secretName: podsync-credentials, defaultMode: 288} # 0440
        - name: certificates
          secret: {secretName: podsync-certificates, defaultMode: 288, optional: true}
