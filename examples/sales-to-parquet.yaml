# kubectl create secret generic s3 --from-literal AWS_ACCESS_KEY_ID=... --from-literal AWS_SECRET_ACCESS_KEY=...
# brazier submit -f examples/sales-to-parquet.yaml examples/sales-to-parquet.ts -- s3://shop/orders s3://shop/customers s3://shop/sales
apiVersion: brazier.dev/v1alpha1
kind: BrazierApplication
spec:
  envFrom:
    - secretRef: { name: s3 }
  driver:
    coreRequest: 100m
    memory: 512m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 512m
