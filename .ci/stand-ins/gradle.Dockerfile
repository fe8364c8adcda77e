# As in the official image, user 1000 exists, and Gradle's folder in that user's home is a volume.
ARG BASE
FROM ${BASE}
COPY gradle /opt/gradle
ENV GRADLE_HOME=/opt/gradle
RUN useradd --uid 1000 --user-group --shell /bin/bash --create-home gradle \
  && install -d -o gradle -g gradle /home/gradle/.gradle && ln -s /home/gradle/.gradle /root/.gradle \
  && ln -s /opt/gradle/bin/gradle /usr/bin/gradle
VOLUME /home/gradle/.gradle
WORKDIR /home/gradle
RUN gradle --version && rm -rf /tmp/*
CMD ["gradle"]
