# docker compose up --detach    the service, at http://127.0.0.1:8000
# docker compose up demo        a second one that watches a simulated RTSP camera, at http://127.0.0.1:8001
name: hebbtrack

x-hebbtrack: &hebbtrack
  build:
    context: .
    dockerfile: docker/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  hebbtrack:
    <<: *hebbtrack
    restart: unless-stopped
    stop_grace_period: 30s # time to end open tracks and store their events
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    environment:
      - HEBBTRACK_TOKEN # passed on if it is set; otherwise the service makes one
      - HEBBTRACK_READ_ONLY_TOKEN # likewise
      - HEBBTRACK_MQTT_URL # these too are passed on if they are set: see docs/integrations.md
      - HEBBTRACK_MQTT_USERNAME
      - HEBBTRACK_MQTT_PASSWORD
      - HEBBTRACK_MQTT_TIME_ZONE
      - HEBBTRACK_WEBHOOK_URL
      - HEBBTRACK_WEBHOOK_SECRET
      - HEBBTRACK_DETECTOR_MODEL # see docs/detector.md
      - HEBBTRACK_DETECTOR_CPU_SHARE

  demo:
    <<: *hebbtrack
    profiles: [demo]
    command: [hebbtrack, serve, --host, 0.0.0.0, "rtsp://mediamtx:8554/plaza"]
    ports: ["127.0.0.1:8001:8000"]
    environment: [HEBBTRACK_TOKEN]
    depends_on: [camera]

  camera:
    <<: *hebbtrack
    profiles: [demo]
    command: [python, /opt/hebbtrack/demo_camera.py, "rtsp://mediamtx:8554/plaza"]
    restart: on-failure # it may be up before MediaMTX listens
    healthcheck:
      disable: true # the image's check is for the service
    depends_on: [mediamtx]

  # It asks for no password, so it has no port on the host.
  mediamtx:
    image: bluenviron/mediamtx:1.17.1
    profiles: [demo]
    environment:
      MTX_RTSPTRANSPORTS: tcp
      MTX_RTMP: "no"
      MTX_HLS: "no"
      MTX_WEBRTC: "no"
      MTX_SRT: "no"

volumes:
  data:
