apiVersion: v2
name: brazier
description: The Brazier operator, its custom resources and a Redis for shuffles
version: 0.1.0
appVersion: '0.1.0'
kubeVersion: '>=1.29.0-0'
