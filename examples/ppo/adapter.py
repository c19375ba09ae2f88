"""`vector_env` behind the interface that Stable-Baselines3 has for vector environments."""

from stable_baselines3.common.vec_env import VecEnv


class Sb3VecEnv(VecEnv):
    """`envs` must have `autoreset_mode="SameStep"`, which is how that library resets."""

    def __init__(self, envs):
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self):
        observations, _ = self.envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, ended, _, _ = self.envs.step(self.actions)
        return observations, rewards, ended, [{} for _ in range(self.num_envs)]

    def env_method(self, name, *arguments, indices=None):
        """MaskablePPO calls `action_masks` through this."""
        return getattr(self.envs, name)(*arguments)

    def get_attr(self, name, indices=None):
        return [getattr(self.envs, name)] * self.num_envs

    def set_attr(self, name, value, indices=None):
        setattr(self.envs, name, value)

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.envs.close()
