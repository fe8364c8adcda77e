# What eclipse-temurin gives the Maven and Gradle images.
ARG BASE
FROM ${BASE}
COPY jdk /opt/java/openjdk
ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/java/openjdk/bin:$PATH LANG=C.UTF-8
RUN javac -version && rm -rf /tmp/*
