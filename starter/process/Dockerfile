# docker build -t my-game . && docker run -p 8787:8787 -v my-game:/app/data my-game
FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN npm install && npm run build && npm prune --omit=dev && mkdir data

FROM $IMAGE
WORKDIR /app
COPY --from=build --chown=$USER /app .
USER $USER
ENV HOST=0.0.0.0
EXPOSE 8787
VOLUME /app/data
# With no shell or npm in between, the server gets SIGTERM, and stores its rooms before it exits.
CMD $START
