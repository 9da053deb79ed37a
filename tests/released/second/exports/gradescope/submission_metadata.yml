submission_1:
  :submitters:
  - :name: Student Four
    :sid: '04'
    :email: four@example.com
  - :name: Student Five
    :email: five@example.com
