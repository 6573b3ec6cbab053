# The operator, drivers and executors all run this image.
ARG NODE_IMAGE=docker.io/library/node:24-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /opt/brazier
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs --no-types && rm -r runtime operator cli scripts tsconfig.json

FROM ${NODE_IMAGE}
COPY --from=build /opt/brazier /opt/brazier
# The second link lets any package in the image import brazier.
RUN ln -s /opt/brazier/dist/cli/main.js /usr/local/bin/brazier \
    && mkdir /node_modules && ln -s /opt/brazier /node_modules/brazier
# Programs find packages in /app/node_modules.
WORKDIR /app
# A number, so that Kubernetes can check runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["brazier"]
