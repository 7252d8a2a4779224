# Nothing comes in. Out: DNS, the two services' ports, and public addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: podsync
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: podsync}
  policyTypes: [Ingress, Egress]
  egress:
    - ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    # MongoDB and Redis, wherever they are. Add a `to` that names yours.
    - ports:
        - {protocol: TCP, port: 27017}
        - {protocol: TCP, port: 6379}
        - {protocol: TCP, port: 6380}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
      ports:
        - {protocol: TCP}
---
# Label the namespaces of your app, Prometheus and the ingress controller with podsync-client=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: podsync-clients
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: server}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {podsync-client: "true"}
      ports:
        - {protocol: TCP, port: http}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: podsync-webhooks
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: podsync, app.kubernetes.io/component: dispatch}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {podsync-client: "true"}
