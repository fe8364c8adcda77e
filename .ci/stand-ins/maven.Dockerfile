# As in the official image, MAVEN_CONFIG names a folder that only root can write.
ARG BASE
FROM ${BASE}
COPY maven /usr/share/maven
ENV MAVEN_HOME=/usr/share/maven MAVEN_CONFIG=/root/.m2
RUN ln -s /usr/share/maven/bin/mvn /usr/bin/mvn && mvn --version && rm -rf /tmp/*
CMD ["mvn"]
